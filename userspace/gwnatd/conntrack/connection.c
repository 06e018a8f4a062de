// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/conntrack/connection.h"

#include <linux/netfilter/nf_conntrack_common.h>

#include "model/zone.h"
#include "netlink/route.h"

#define PLACES_KNOWN 32768

enum place {
	PLACE_HOST, /* or a group */
	PLACE_INSIDE,
	PLACE_OUTSIDE, /* beyond an uplink or a default route */
};

struct known_place {
	struct prefix address;
	uint8_t place;
};

static enum place look_up(struct locator *locator, const struct prefix *address)
{
	struct route_question listed = { .destination = *address, .as_listed = true };
	struct route_answer route;

	if (route_lookup(locator->rtnl, address, &route))
		return PLACE_OUTSIDE;
	if (!route.unicast || prefix_is_link_local(address))
		return PLACE_HOST;
	if (object_masquerades(zone_in_index(locator->model, &locator->zones, route.interface)) ||
	    route_ask(locator->rtnl, &listed, &route) || route.by_default)
		return PLACE_OUTSIDE;
	return PLACE_INSIDE;
}

static enum place place_of(struct locator *locator, const struct endpoint *end)
{
	struct known_place *known;

	if (!locator->places)
		locator->places = xzalloc(PLACES_KNOWN * sizeof(*known));
	known = &locator->places[(hash_bytes(&end->address, sizeof(end->address)) >> 16) %
				 PLACES_KNOWN];
	if (!prefix_equal(&known->address, &end->address))
		*known = (struct known_place){ end->address, look_up(locator, &end->address) };
	return known->place;
}

void locator_reset(struct locator *locator, const struct model *model)
{
	free(locator->places);
	locator->places = NULL;
	dict_clear(&locator->zones);
	locator->model = model;
	if (model)
		locator->zones = zones_by_interface(model);
}

bool connection_of(struct locator *locator, const struct conntrack_entry *entry,
		   struct connection *connection)
{
	bool masqueraded = (entry->status & IPS_NAT_MASK) == IPS_SRC_NAT;
	enum place from = place_of(locator, &entry->source), to;

	if (from == PLACE_HOST)
		return false;
	/* The commonest kind needs no lookup for each server of the internet. */
	to = masqueraded ? PLACE_OUTSIDE : place_of(locator, &entry->reply_source);
	if (to == PLACE_HOST)
		return false;

	*connection = (struct connection){
		.key = entry->key,
		.protocol = entry->protocol,
		.translated = entry->status & IPS_NAT_MASK,
		.inbound = from == PLACE_OUTSIDE &&
			   (to == PLACE_INSIDE || (entry->status & IPS_DST_NAT)),
		.between_nodes = from == PLACE_INSIDE && to == PLACE_INSIDE,
	};
	connection->node = connection->inbound ? entry->reply_source : entry->source;
	connection->public = connection->inbound ? entry->destination : entry->reply_destination;
	connection->remote = connection->inbound ? entry->source : entry->reply_source;
	connection->out_bytes = connection->inbound ? entry->reply_bytes : entry->bytes;
	connection->in_bytes = connection->inbound ? entry->bytes : entry->reply_bytes;
	return true;
}

struct connection connection_traced(const struct connection *connection,
				    const struct conntrack_entry *entry)
{
	struct connection traced = *connection;

	if (entry->protocol == IPPROTO_ICMP || entry->protocol == IPPROTO_ICMPV6) {
		traced.node.port = traced.inbound ? entry->reply_echo_id : entry->echo_id;
		traced.public.port = traced.inbound ? entry->echo_id : entry->reply_echo_id;
	}
	return traced;
}
