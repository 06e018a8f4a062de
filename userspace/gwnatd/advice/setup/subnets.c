// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/setup/subnets.h"

#include "model/zone.h"

static struct network *find(const struct networks *networks, const struct prefix *prefix)
{
	networks_for_each(network, networks)
		if (prefix_equal(&network->subnet, prefix))
			return network;
	return NULL;
}

struct network *subnet_at(struct networks *networks, const struct host *host,
			  const struct prefix *prefix)
{
	if (find(networks, prefix))
		return find(networks, prefix);
	host_addresses_for_each(own, &host->addresses) {
		const struct prefix whole = host_address_network(own);
		const struct network *interface = network_of(networks, own->interface);
		struct network subnet;

		if (!interface || !prefix_contains(&whole, prefix) || prefix_is_link_local(prefix))
			continue;
		subnet = (struct network){ .subnet = *prefix, .role = interface->role };
		memcpy(subnet.interface, interface->interface, IFNAMSIZ);
		*array_push(networks->list, networks->count) = subnet;
		return &networks->list[networks->count - 1];
	}
	return NULL;
}

/* A second address of a network, or a floating one, makes no network of its own. */
static bool is_whole_network(const struct host *host, const struct host_address *own)
{
	if (own->address.family != AF_INET || own->subnet_length == own->address.length)
		return false;
	host_addresses_for_each(other, &host->addresses) {
		const struct prefix wider = host_address_network(other);

		if (other->subnet_length < own->subnet_length &&
		    prefix_contains(&wider, &own->address))
			return false;
	}
	return true;
}

/* IPv6 does not count, as one network often has several of its prefixes. */
static bool shares_interface(const struct host *host, const struct host_address *own)
{
	const struct prefix network = host_address_network(own);

	host_addresses_for_each(other, &host->addresses)
		if (streq(other->interface, own->interface) &&
		    !prefix_contains(&network, &other->address) && is_whole_network(host, other))
			return is_whole_network(host, own);
	return false;
}

static void keep_fenced(struct networks *networks, const struct facts *facts, enum role role)
{
	const struct object *zone = model_find(facts->running, OBJECT_ZONE, roles[role].zone);
	const struct item *source;

	if (!zone)
		return;
	object_for_each(source, zone, ITEM_SOURCE) {
		const struct prefix *prefix = &source->value.prefix;

		host_addresses_for_each(own, &facts->host->addresses) {
			const struct prefix whole = host_address_network(own);
			const struct object *bound =
				zone_of_interface(facts->running, own->interface);
			struct network *subnet;

			if (bound == zone || !prefix_contains(&whole, prefix) ||
			    (bound == zone_default(facts->running) && !find(networks, prefix) &&
			     prefix_equal(&whole, prefix)))
				continue;
			subnet = subnet_at(networks, facts->host, prefix);
			if (!subnet)
				continue;
			subnet->role = role;
			subnet->is_fenced = true;
			subnet->may_hold_nodes = false;
		}
	}
}

void subnets_survey(struct networks *networks, const struct facts *facts)
{
	host_addresses_for_each(own, &facts->host->addresses) {
		const struct prefix network = host_address_network(own);
		struct network *subnet = shares_interface(facts->host, own) ?
						 subnet_at(networks, facts->host, &network) :
						 NULL;
		struct network *interface;

		if (!subnet)
			continue;
		interface = network_of(networks, subnet->interface);
		interface->is_shared = true;
		subnet->may_hold_nodes = interface->may_hold_nodes && prefix_is_private(&network);
	}
	for (enum role role = ROLE_MANAGEMENT; role < ROLE_COUNT; role++)
		if (roles[role].zone)
			keep_fenced(networks, facts, role);
}

void subnets_settle(struct networks *networks)
{
	size_t kept = 0;

	networks_for_each(subnet, networks) {
		const struct network *interface = network_of(networks, subnet->interface);

		if (!is_subnet(subnet) || subnet->is_given || subnet->is_fenced)
			continue;
		if (interface->role == ROLE_UPLINK || interface->is_named) {
			subnet->role = interface->role;
			subnet->is_given = interface->is_given;
		} else if (subnet->role == ROLE_LEAVE && interface->role != ROLE_LEAVE) {
			subnet->role = ROLE_NONE;
		}
	}
	networks_for_each(network, networks)
		if (!is_subnet(network) || network->role != ROLE_UPLINK)
			networks->list[kept++] = *network;
	networks->count = kept;
}

enum role role_at(const struct networks *networks, const struct host_address *own)
{
	const struct prefix whole = host_address_network(own);

	networks_for_each(network, networks)
		if (prefix_contains(&network->subnet, &whole))
			return network->role;
	return role_of(networks, own->interface);
}

bool serves_role(const struct networks *networks, const struct host_address *own, enum role role)
{
	const struct prefix whole = host_address_network(own);

	networks_for_each(network, networks)
		if (network->role == role && prefix_contains(&whole, &network->subnet))
			return true;
	return role_at(networks, own) == role;
}
