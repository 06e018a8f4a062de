// SPDX-License-Identifier: GPL-2.0
#include "probe/simulate.h"

#include <errno.h>
#include <linux/rtnetlink.h>
#include <net/if_arp.h>

#include "model/ha_syntax.h"
#include "model/zone.h"

int probe_find_arrival(struct probe *probe, const char *interface, struct error *error)
{
	struct terrain *terrain = probe->terrain;
	struct route_answer back = { 0 }, listed;
	/* To the kernel, the address of one who has none yet is this host's. */
	bool routed =
		memcmp(probe->source.address.address, &in6addr_any, sizeof(in6addr_any)) != 0 &&
		!terrain_lookup(terrain, &probe->source.address, &back);
	char source[ADDRESS_TEXT_MAX];

	interface = link_primary_name(terrain->links, interface);
	if (*interface && !link_named(terrain->links, interface))
		return fail_with(error, ERROR_NOT_FOUND,
				 "this host has no interface \"%.100s\"; see ip link", interface);
	if (!*interface && back.local)
		return 0;
	if (!*interface && (!routed || !back.unicast))
		return fail_with(error, ERROR_NOT_FOUND,
				 "no route leads back to %s; say where its packets arrive, with "
				 "--interface",
				 prefix_text(&probe->source.address, source));
	memcpy(probe->arrival, *interface ? interface : back.interface,
	       strlen(*interface ? interface : back.interface));
	probe->from_afar =
		terrain->route(terrain,
			       &(struct route_question){ .destination = probe->source.address,
							 .as_listed = true },
			       &listed) ||
		listed.by_default;
	if (routed && back.unicast)
		memcpy(probe->route_back, back.interface, IFNAMSIZ);
	probe->has_route_back = routed && streq(back.interface, probe->arrival);
	if (terrain->mac_of)
		probe->mac = terrain->mac_of(terrain,
					     back.via.family ? &back.via : &probe->source.address,
					     probe->arrival);
	return 0;
}

static struct packet first_packet(const struct probe *probe)
{
	struct packet packet =
		packet_opening(probe->protocol, probe->source.port, probe->destination.port);
	int family = probe->source.address.family;
	struct route_answer route;

	packet.name = probe->name;
	packet.passes_blocks = probe->passes_blocks;
	packet_set_end(&packet, SIDE_SOURCE, family, probe->source.address.address, probe->arrival);
	packet_set_end(&packet, SIDE_DESTINATION, family, probe->destination.address.address, "");
	packet_set(&packet, FIELD_ROUTE_BACK, &(uint32_t){ probe->has_route_back });
	packet_set(&packet, FIELD_ROUTE_BACK_ANY, &(uint32_t){ *probe->route_back != '\0' });
	packet_set_interface(&packet, FIELD_ROUTE_BACK_NAME, probe->route_back);
	packet_set(&packet, FIELD_SOURCE_TYPE,
		   &(uint32_t){ *probe->arrival ? RTN_UNICAST : RTN_LOCAL });
	terrain_lookup(probe->terrain, &probe->destination.address, &route);
	packet_set(&packet, FIELD_DESTINATION_TYPE, &(uint32_t){ route.type });
	if (!*probe->arrival)
		packet_set_end(&packet, SIDE_DESTINATION, family,
			       probe->destination.address.address, route.interface);
	if (probe->mac.family) {
		packet_set(&packet, FIELD_IIFTYPE, &(uint16_t){ ARPHRD_ETHER });
		packet_set(&packet, FIELD_ETHER_SADDR, probe->mac.address);
	}
	return packet;
}

/* Where the kernel sends a port that is forwarded to no address. */
static struct prefix redirected_to(const struct probe *probe)
{
	host_addresses_for_each(own, probe->terrain->addresses)
		if (streq(own->interface, *probe->arrival ? probe->arrival : "lo") &&
		    own->address.family == probe->source.address.family)
			return own->address;
	return probe->destination.address;
}

static struct endpoint forward_port(const struct probe *probe, struct journey *journey)
{
	struct endpoint sent_to = probe->destination;
	const struct translation *to;

	if (!journey->port_forward.last)
		return sent_to;
	to = &journey->port_forward.last->translation;
	if (!to->kept_family)
		sent_to.address = to->first.family ? to->first : redirected_to(probe);
	if (to->ports.last && (sent_to.port < to->ports.first || sent_to.port > to->ports.last))
		sent_to.port = to->ports.first;
	if (sent_to.port != probe->destination.port ||
	    !prefix_equal(&sent_to.address, &probe->destination.address))
		journey_redirect(journey, &sent_to);
	return sent_to;
}

static void obstruct(struct simulation *sim, enum outcome outcome, const char *obstacle)
{
	sim->by_kernel = outcome;
	sim->obstacle = obstacle;
}

static void fail_to_route(const struct probe *probe, struct simulation *sim, int error,
			  bool has_route)
{
	struct terrain *terrain = probe->terrain;

	if (has_route && probe->source.address.family == AF_INET && !probe->has_route_back &&
	    terrain->has_rp_filter && terrain->has_rp_filter(terrain, probe->arrival))
		obstruct(sim, OUTCOME_DROP, OBSTACLE_RP_FILTER);
	else if (error == -EINVAL)
		obstruct(sim, OUTCOME_DROP, "the kernel's routing discards it; see ip route");
	else
		obstruct(sim, OUTCOME_REJECT, "no route leads there; see ip route");
}

static void find_route(const struct probe *probe, struct simulation *sim)
{
	struct route_question question = { .destination = sim->sent_to.address,
					   .source = probe->source.address,
					   .arrival = *probe->arrival ? probe->arrival : NULL };
	int error = terrain_lookup(probe->terrain, &question.destination, &sim->route);
	struct route_answer exact;
	bool has_route = !error;

	sim->way = WAY_OUTPUT;
	if (*probe->arrival)
		sim->way = has_route && !sim->route.unicast ? WAY_INPUT : WAY_FORWARD;
	if (sim->way == WAY_FORWARD &&
	    !probe->terrain->forwards(probe->terrain, question.source.family, probe->arrival)) {
		obstruct(sim, OUTCOME_DROP, OBSTACLE_FORWARDING);
		return;
	}
	memcpy(&question.mark, sim->packet.fields[FIELD_MARK], sizeof(question.mark));
	error = probe->terrain->route(probe->terrain, &question, &exact);
	if (error)
		fail_to_route(probe, sim, error, has_route);
	else
		sim->route = exact;
}

static bool is_for_another_gateway(const struct probe *probe, const struct object *ha)
{
	const struct prefix *to = &probe->destination.address;
	const struct item *item;

	object_for_each(item, ha, ITEM_SHARE) {
		const struct floating_pair *pair = share_pair(item->value.detail, to->family);

		if (pair && prefix_equal(to, &pair->public.address))
			return streq(probe->arrival, object_text(ha, ITEM_OUTSIDE)) &&
			       !host_has_address(probe->terrain->addresses, to);
	}
	return false;
}

struct simulation simulate(const struct probe *probe, const struct ruleset *rules)
{
	const struct model *model = rules->model;
	struct packet first = first_packet(probe);
	struct journey journey = journey_begin(rules, &first);
	struct simulation sim = { .sent_to = forward_port(probe, &journey) };

	sim.packet = journey.packet;
	find_route(probe, &sim);
	if (!probe->holds_all_shares && is_for_another_gateway(probe, model_ha(model)))
		obstruct(&sim, OUTCOME_DROP,
			 "this gateway does not hold that public address; see gwctl ha");
	packet_set(&journey.packet, FIELD_DESTINATION_TYPE, &(uint32_t){ sim.route.type });
	journey_finish(&journey, sim.way, sim.way == WAY_INPUT ? "" : sim.route.interface);
	sim.packet = journey.packet;
	sim.by_rules = journey.verdict;
	sim.filter = journey.filter;
	sim.port_forward = journey.port_forward;
	sim.translation = journey.translation;
	if (sim.translation.last && sim.translation.origin.object == model_ha(model) &&
	    !sim.obstacle && !probe->holds_all_shares &&
	    !host_has_address(probe->terrain->addresses, &sim.translation.last->translation.first))
		obstruct(
			&sim, OUTCOME_DROP,
			"this gateway does not hold the address of that node's share; see gwctl ha");
	return sim;
}

const struct object *simulation_to_zone(const struct simulation *sim, const struct model *model)
{
	if (!sim->route.unicast)
		return NULL;
	return zone_of_end(model, &sim->sent_to.address, sim->route.interface,
			   ITEM_EGRESS_PRIORITY);
}
