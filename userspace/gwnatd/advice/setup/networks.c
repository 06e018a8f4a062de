// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/setup/networks.h"

#include <fnmatch.h>

#include "base/json.h"
#include "gwnatd/advice/listening.h"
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

static struct network *network_of(const struct networks *networks, const char *interface)
{
	networks_for_each(network, networks)
		if (streq(network->interface, interface))
			return network;
	return NULL;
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
		struct network *network;

		if (prefix_is_link_local(&own->address) || !can_be_bound(own->interface) ||
		    belongs_to_another_program(own->interface))
			continue;
		if (zone == zone_default(model))
			zone = zone_of_sender(model, &neighbour, own->interface);
		network = add_network(networks, own->interface,
				      present_role(model, zone, own->interface));
		network->may_hold_nodes |= zone == zone_default(model) &&
					   own->address.family == AF_INET &&
					   prefix_is_private(&own->address);
	}
}

static int give_role(struct networks *networks, const struct host *host, const char *name,
		     enum role role, struct error *error)
{
	const struct link *link = link_named(&host->links, name);
	struct network *network;

	if (!link || !can_be_bound(link->name))
		return fail_with(
			error, ERROR_NOT_FOUND,
			"this host has no interface \"%.100s\" that a zone can take; see ip link",
			name);
	network = add_network(networks, link->name, role);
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
		if (!network->may_hold_nodes || network->role == ROLE_UPLINK)
			continue;
		if (only)
			return;
		only = network;
	}
	if (only && !only->is_given && !network_with_role(networks, ROLE_COMPUTE))
		only->role = ROLE_COMPUTE;
}

static int compare_networks(const void *a, const void *b)
{
	return strverscmp(((const struct network *)a)->interface,
			  ((const struct network *)b)->interface);
}

int networks_find(struct networks *networks, const struct facts *facts, const json_t *given,
		  struct error *error)
{
	const char *uplink = json_text(given, roles[ROLE_UPLINK].key);

	*networks = (struct networks){ 0 };
	survey(networks, facts);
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
	guess_the_nodes(networks);
	if (networks->count)
		qsort(networks->list, networks->count, sizeof(*networks->list), compare_networks);
	return 0;
}

const struct network *network_with_role(const struct networks *networks, enum role role)
{
	networks_for_each(network, networks)
		if (network->role == role)
			return network;
	return NULL;
}

enum role role_of(const struct networks *networks, const char *interface)
{
	const struct network *network = network_of(networks, interface);

	return network ? network->role : ROLE_LEAVE;
}

json_t *networks_to_json(const struct networks *networks, const struct host *host)
{
	json_t *list = json_array();
	char text[ADDRESS_TEXT_MAX];

	networks_for_each(network, networks) {
		json_t *addresses = json_array();

		host_addresses_for_each(own, &host->addresses)
			if (streq(own->interface, network->interface) &&
			    !prefix_is_link_local(&own->address))
				json_array_append_new(addresses,
						      json_sprintf("%s/%u",
								   prefix_text(&own->address, text),
								   own->subnet_length));
		json_array_append_new(list, json_pack("{s:s, s:o, s:s, s:b}", "interface",
						      network->interface, "addresses", addresses,
						      "role", roles[network->role].name, "given",
						      network->is_given));
	}
	return list;
}
