// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/setup/survey.h"

#include <fnmatch.h>

#include "base/json.h"
#include "gwnatd/advice/listening.h"
#include "gwnatd/advice/setup/subnets.h"
#include "model/address_syntax.h"
#include "model/zone.h"
#include "netlink/route.h"

/* Containers, virtual machines, VPNs, and the USB link to the host's own BMC. */
static bool belongs_to_another_program(const char *interface)
{
	static const char *const patterns[] = { "docker*", "br-*",  "virbr*", "podman*",
						"cni*",	   "lxc*",  "lxd*",   "flannel*",
						"cali*",   "tun*",  "wg*",    "tailscale*",
						"usb*",	   "idrac*" };

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], interface, 0))
			return true;
	return false;
}

static bool can_be_bound(const char *name)
{
	struct parsed parsed = { 0 };

	return !streq(name, "lo") && parse_interface(name, &parsed) &&
	       !interface_is_wildcard(parsed.text);
}

static struct network *add_network(struct networks *networks, const char *interface, enum role role)
{
	struct network *network = network_of(networks, interface);

	if (network)
		return network;
	network = array_push(networks->list, networks->count);
	*network = (struct network){ .role = role };
	memcpy(network->interface, interface, strlen(interface));
	return network;
}

/* Whoever has put it in a zone has given it a role. */
static enum role present_role(const struct model *model, const struct object *zone,
			      const char *interface)
{
	for (enum role role = ROLE_COMPUTE; role < ROLE_COUNT; role++)
		if (roles[role].zone && streq(zone->name, roles[role].zone) &&
		    zone != zone_default(model))
			return role;
	return zone == zone_default(model) && !object_find(zone, ITEM_INTERFACE, interface) ?
		       ROLE_NONE :
		       ROLE_LEAVE;
}

static void survey(struct networks *networks, const struct facts *facts)
{
	const struct model *model = facts->rules->model;

	host_addresses_for_each(own, &facts->host->addresses) {
		const struct prefix neighbour = neighbour_of(own);
		const struct object *zone = zone_of_interface(model, own->interface);
		const bool leads_out =
			interface_names_include(&facts->host->default_routes, own->interface);
		struct network *network;

		if (prefix_is_link_local(&own->address) || !can_be_bound(own->interface) ||
		    belongs_to_another_program(own->interface))
			continue;
		/* A wide source of the nodes' zone does not make a second uplink theirs. */
		if (zone == zone_default(model) && !leads_out)
			zone = zone_of_sender(model, &neighbour, own->interface);
		network = add_network(networks, own->interface,
				      present_role(model, zone, own->interface));
		network->may_hold_nodes |= zone == zone_default(model) && !leads_out &&
					   own->address.family == AF_INET &&
					   prefix_is_private(&own->address);
	}
}

static int assign(struct network *network, enum role role, struct error *error)
{
	char text[ADDRESS_TEXT_MAX];
	const char *name = network_name(network, text);

	if (network->is_given && network->role == ROLE_UPLINK && role != ROLE_UPLINK)
		return fail_with(
			error, ERROR_CONFLICT,
			"%s is the uplink; give the role %s to another, or name another with --uplink",
			name, roles[role].name);
	if (network->is_given && network->role != role)
		return fail_with(error, ERROR_CONFLICT, "%s has the roles %s and %s; give it one",
				 name, roles[network->role].name, roles[role].name);
	network->role = role;
	network->is_given = true;
	return 0;
}

static int give_subnet_role(struct networks *networks, const struct host *host,
			    const struct prefix *prefix, enum role role, struct error *error)
{
	struct network *subnet = subnet_at(networks, host, prefix);
	char text[ADDRESS_TEXT_MAX];

	if (!subnet)
		return fail_with(error, ERROR_NOT_FOUND,
				 "%s is not within a network of this host; see ip address",
				 prefix_text(prefix, text));
	if (assign(subnet, role, error))
		return -1;
	/* A source can only take access away from what its interface has. */
	if (role != ROLE_UPLINK && role != ROLE_COMPUTE && role != ROLE_LEAVE)
		return 0;
	host_addresses_for_each(own, &host->addresses)
		if (own->subnet_length == prefix->length && prefix_contains(prefix, &own->address))
			return assign(network_of(networks, subnet->interface), role, error);
	return fail_with(error, ERROR_INVALID,
			 "%s is only a part of a network on %s; give the role %s to the whole, and "
			 "name the other parts with --management, --storage or --no-access",
			 prefix_text(prefix, text), subnet->interface, roles[role].name);
}

static int give_role(struct networks *networks, const struct host *host, const char *name,
		     enum role role, struct error *error)
{
	const struct link *link = link_named(&host->links, name);
	struct parsed parsed = { 0 };
	struct network *network;

	if (!link && strchr(name, '/') && parse_prefix(name, &parsed))
		return give_subnet_role(networks, host, &parsed.value.prefix, role, error);
	if (!link || !can_be_bound(link->name))
		return fail_with(
			error, ERROR_NOT_FOUND,
			"this host has no interface \"%.100s\" that a zone can take; see ip link",
			name);
	network = add_network(networks, link->name, role);
	network->is_named = true;
	return assign(network, role, error);
}

static int give_roles(struct networks *networks, const struct host *host, const json_t *names,
		      enum role role, struct error *error)
{
	if (names && !json_is_array(names))
		return fail_with(error, ERROR_BAD_REQUEST, "\"%s\" is an array of interfaces",
				 roles[role].key);
	for (size_t i = 0; i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));

		if (give_role(networks, host, name ? name : "", role, error))
			return -1;
	}
	return 0;
}

static int give_uplink(struct networks *networks, struct host *host, const char *name,
		       struct error *error)
{
	struct route_answer route;

	if (*name)
		return give_role(networks, host, name, ROLE_UPLINK, error);
	if (route_lookup_default(&host->rtnl, AF_INET, NULL, &route))
		return 0;
	return give_role(networks, host, route.interface, ROLE_UPLINK, error);
}

/* Among several, a guess could let the BMCs out. */
static void guess_the_nodes(struct networks *networks)
{
	struct network *only = NULL;

	networks_for_each(network, networks) {
		if (!network->may_hold_nodes || network->role == ROLE_UPLINK ||
		    network->is_shared || (is_subnet(network) && network->is_given))
			continue;
		if (only)
			return;
		only = network;
	}
	if (only && !only->is_given && !network_of(networks, only->interface)->is_given &&
	    !network_with_role(networks, ROLE_COMPUTE))
		only->role = network_of(networks, only->interface)->role = ROLE_COMPUTE;
}

static int compare_networks(const void *a, const void *b)
{
	const struct network *x = a, *y = b;
	int order = strverscmp(x->interface, y->interface);

	return order ? order : memcmp(&x->subnet, &y->subnet, sizeof(x->subnet));
}

int networks_find(struct networks *networks, const struct facts *facts, const json_t *given,
		  struct error *error)
{
	const char *uplink = json_text(given, roles[ROLE_UPLINK].key);

	*networks = (struct networks){ 0 };
	survey(networks, facts);
	subnets_survey(networks, facts);
	if (give_uplink(networks, facts->host, uplink, error) ||
	    give_roles(networks, facts->host, json_object_get(given, "inside"), ROLE_COMPUTE,
		       error))
		return -1;
	for (enum role role = ROLE_COMPUTE; role < ROLE_COUNT; role++)
		if (give_roles(networks, facts->host, json_object_get(given, roles[role].key), role,
			       error))
			return -1;
	networks_for_each(network, networks)
		network->is_given &= network->role != ROLE_UPLINK || *uplink;
	subnets_settle(networks);
	guess_the_nodes(networks);
	if (networks->count)
		qsort(networks->list, networks->count, sizeof(*networks->list), compare_networks);
	return 0;
}
