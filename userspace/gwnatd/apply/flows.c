// SPDX-License-Identifier: GPL-2.0
/*
 * An entry is stale if its first packet, sent now, would be refused or translated in another way.
 * An answered TCP connection would not survive its deletion, so it is let finish, unless it would
 * show its private address, or has that of an uplink which is down.
 */
#include "gwnatd/apply/flows.h"

#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/rtnetlink.h>
#include <net/if_arp.h>

#include "gwnatd/host/sysctl.h"
#include "netlink/neighbour.h"
#include "netlink/route.h"
#include "ruleset/journey.h"
#include "ruleset/names.h"

#define ROUTES_KNOWN 8192

struct known_route {
	struct route_key {
		struct prefix destination, source;
		uint32_t mark;
	} key;
	struct route_answer answer; /* of type 0 if there is none */
	struct prefix mac; /* of the next hop, for a sender */
};

struct flow {
	struct flow_judge *judge;
	const struct conntrack_entry *entry;
	struct packet first;
	struct route_answer back; /* to the source */
	bool asks_only_verdict;
};

/* The answer holds until the next question. */
static const struct known_route *route_to(struct flow_judge *judge, const struct route_key *key,
					  const char *arrival)
{
	struct known_route *known =
		&judge->routes[(hash_bytes(key, sizeof(*key)) >> 16) % ROUTES_KNOWN];
	const struct route_question question = { .destination = key->destination,
						 .source = key->source,
						 .arrival = arrival,
						 .mark = key->mark };

	if (!memcmp(&known->key, key, sizeof(*key)))
		return known;
	*known = (struct known_route){ .key = *key };
	if (!rerouting_ask(&judge->rerouting, judge->host, &question, &known->answer) &&
	    known->answer.unicast && !key->source.family)
		known->mac = neighbour_mac(&judge->host->rtnl,
					   known->answer.via.family ? &known->answer.via :
								      &key->destination,
					   known->answer.interface);
	return known;
}

static const char *arrival_of(const struct flow *flow)
{
	return flow->back.local ? NULL : flow->back.interface;
}

/* Among uplinks, the mark knows better than the route back. */
static void correct_arrival(struct flow *flow)
{
	const struct return_paths *paths = flow->judge->return_paths;
	const struct return_path *path = return_path_of(paths, flow->entry->mark);

	if (path && return_path_by(paths, flow->back.interface))
		memcpy(flow->back.interface, path->uplink, IFNAMSIZ);
}

/* Conntrack does not record where a flow comes in, so the route back stands for that. */
static bool imagine_first_packet(struct flow *flow)
{
	const struct conntrack_entry *e = flow->entry;
	const struct known_route *back = route_to(
		flow->judge, &(struct route_key){ .destination = e->source.address }, NULL);
	const struct prefix *to = &e->destination.address;
	struct packet *first = &flow->first;
	const char *departure = "";

	flow->back = back->answer;
	if (!flow->back.unicast && !flow->back.local)
		return false;
	correct_arrival(flow);
	*first = packet_opening(e->protocol, e->source.port, e->destination.port);
	packet_set_end(first, SIDE_SOURCE, to->family, e->source.address.address,
		       arrival_of(flow) ? arrival_of(flow) : "");
	packet_set(first, FIELD_ROUTE_BACK_ANY, &(uint32_t){ 1 });
	packet_set(first, FIELD_CT_MARK, &e->mark);
	packet_set(first, FIELD_SOURCE_TYPE, &(uint32_t){ flow->back.type });
	packet_set(first, FIELD_DESTINATION_TYPE,
		   &(uint32_t){ host_has_address(&flow->judge->host->addresses, to) ?
					RTN_LOCAL :
					RTN_UNICAST });
	if (back->mac.family) {
		packet_set(first, FIELD_IIFTYPE, &(uint16_t){ ARPHRD_ETHER });
		packet_set(first, FIELD_ETHER_SADDR, back->mac.address);
	}
	if (flow->back.local)
		departure = route_to(flow->judge, &(struct route_key){ *to, e->source.address, 0 },
				     NULL)
				    ->answer.interface;
	packet_set_end(first, SIDE_DESTINATION, to->family, to->address, departure);
	return true;
}

static bool is_same(const struct endpoint *a, const struct endpoint *b)
{
	return a->port == b->port && prefix_equal(&a->address, &b->address);
}

static bool in_pool(const struct translation *to, const struct prefix *address)
{
	return memcmp(address, &to->first, sizeof(*address)) >= 0 &&
	       memcmp(address, &to->last, sizeof(*address)) <= 0;
}

static bool port_forward_fits(const struct flow *flow, const struct step *step)
{
	const struct endpoint *sent = &flow->entry->destination, *real = &flow->entry->reply_source;
	const struct translation *to = step ? &step->translation : NULL;

	if (!to)
		return is_same(sent, real);
	if (to->ports.last ? real->port < to->ports.first || real->port > to->ports.last :
			     real->port != sent->port)
		return false;
	if (to->kept_family)
		return prefix_equal(&sent->address, &real->address);
	return to->first.family ? in_pool(to, &real->address) :
				  host_has_address(&flow->judge->host->addresses, &real->address);
}

/* IPv4 never takes a network's second address. An interface without any borrows one. */
static bool may_masquerade_as(const struct host *host, const char *interface,
			      const struct prefix *address)
{
	bool has_own = false;

	host_addresses_for_each(own, &host->addresses) {
		struct prefix network = prefix_shortened(own->address, own->subnet_length);

		if (!streq(own->interface, interface) || own->address.family != address->family)
			continue;
		if (prefix_equal(&own->address, address))
			return true;
		if (address->family == AF_INET && prefix_contains(&network, address))
			return false;
		has_own |= !prefix_is_link_local(&own->address);
	}
	return !has_own && host_has_address(&host->addresses, address);
}

static bool translation_fits(const struct flow *flow, const struct step *step,
			     const char *departure)
{
	const struct prefix *shown = &flow->entry->reply_destination.address;

	if (!step || step->translation.kept_family)
		return prefix_equal(shown, &flow->entry->source.address);
	if (step->kind == STEP_MASQUERADE)
		return may_masquerade_as(flow->judge->host, departure, shown);
	return in_pool(&step->translation, shown);
}

/* The address that a masquerade would pick now. Of family 0 if that is not known. */
static struct prefix masquerade_address(const struct flow *flow, const struct route_answer *route)
{
	const struct prefix *to = &flow->entry->reply_source.address;
	const struct route_answer *own_way;

	if (to->family == AF_INET6) {
		own_way = &route_to(flow->judge, &(struct route_key){ .destination = *to }, NULL)
				   ->answer;
		return streq(own_way->interface, route->interface) ? own_way->own_source :
								     (struct prefix){ 0 };
	}
	host_addresses_for_each(own, &flow->judge->host->addresses) {
		struct prefix network = prefix_shortened(own->address, own->subnet_length);

		if (streq(own->interface, route->interface) &&
		    prefix_contains(&network, route->via.family ? &route->via : to))
			return own->address;
	}
	return (struct prefix){ 0 };
}

static bool would_be_translated_so(const struct flow *flow, const struct step *step,
				   const struct route_answer *route)
{
	struct prefix picked = { 0 };

	if (step && step->kind == STEP_MASQUERADE)
		picked = masquerade_address(flow, route);
	return picked.family ? prefix_equal(&picked, &flow->entry->reply_destination.address) :
			       translation_fits(flow, step, route->interface);
}

static bool translated_by(const struct flow *flow, const struct ruleset *rules,
			  struct packet packet, const char *departure)
{
	struct trace trace;

	packet_set_interface(&packet, FIELD_OIFNAME, departure);
	return ruleset_trace(rules, CHAIN_SNAT, &packet, &trace) == OUTCOME_TRANSLATE &&
	       translation_fits(flow, trace.last, departure);
}

/* By any rules that it may have begun under, and by any interface that it may have left by. */
static bool is_our_translation(const struct flow *flow, const struct journey *journey)
{
	const struct flow_judge *judge = flow->judge;

	for (size_t i = 0; i <= judge->earlier_count; i++)
		links_for_each(link,
			       &judge->host->links) if (!link->master_index &&
							translated_by(flow,
								      i ? judge->earlier[i - 1] :
									  journey->rules,
								      journey->packet,
								      link->name)) return true;
	return false;
}

static bool is_our_port_forward(const struct flow *flow)
{
	for (size_t i = 0; i < flow->judge->earlier_count; i++) {
		const struct step *step =
			journey_begin(flow->judge->earlier[i], &flow->first).port_forward.last;

		if (step && port_forward_fits(flow, step))
			return true;
	}
	return false;
}

static bool may_be_bridged(const struct flow *flow, const char *departure)
{
	const struct link *link = link_named(&flow->judge->host->links, departure);

	return flow->judge->bridges_meet_rules && !(flow->entry->status & IPS_NAT_MASK) &&
	       streq(flow->back.interface, departure) && link && link->is_bridge;
}

static bool is_stale_by(const struct flow *flow, struct journey journey, struct route_answer route,
			bool may_finish)
{
	const struct conntrack_entry *e = flow->entry;
	bool redirected = !is_same(&e->destination, &e->reply_source);
	bool masked = !prefix_equal(&e->source.address, &e->reply_destination.address);
	enum way way;

	if (may_be_bridged(flow, route.interface))
		return false;
	if (!may_finish && !flow->asks_only_verdict && !journey.unsure &&
	    !port_forward_fits(flow, journey.port_forward.last) &&
	    (!redirected || is_our_port_forward(flow)))
		return true;
	if (flow->asks_only_verdict && redirected && !journey.unsure &&
	    !journey.port_forward.last && is_our_port_forward(flow))
		return true;
	if (!route.unicast && (!route.local || flow->back.local))
		return false;
	if (redirected)
		journey_redirect(&journey, &e->reply_source);
	packet_set(&journey.packet, FIELD_DESTINATION_TYPE, &(uint32_t){ route.type });
	way = flow->back.local ? WAY_OUTPUT : route.local ? WAY_INPUT : WAY_FORWARD;
	journey_finish(&journey, way, route.local ? "" : route.interface);
	if (journey.unsure)
		return false;
	if (!may_finish && journey.verdict != OUTCOME_ACCEPT)
		return true;
	return !flow->asks_only_verdict &&
	       !would_be_translated_so(flow, journey.translation.last, &route) &&
	       (!masked || is_our_translation(flow, &journey));
}

static bool is_stale(const struct flow *flow, const struct ruleset *rules, bool may_finish)
{
	const struct conntrack_entry *e = flow->entry;
	const struct journey journey = journey_begin(rules, &flow->first);
	struct route_key key = { e->reply_source.address, e->source.address, 0 };
	struct next_hops hops;

	memcpy(&key.mark, journey.packet.fields[FIELD_MARK], sizeof(key.mark));
	if (!is_stale_by(flow, journey, route_to(flow->judge, &key, arrival_of(flow))->answer,
			 may_finish))
		return false;
	if (flow->asks_only_verdict ||
	    prefix_equal(&e->source.address, &e->reply_destination.address))
		return true;
	/* Which hop of a multipath route a flow takes shows only in its translation. */
	route_ask_next_hops(&flow->judge->host->rtnl,
			    &(struct route_question){ .destination = key.destination,
						      .source = key.source,
						      .arrival = arrival_of(flow),
						      .mark = key.mark },
			    &hops);
	for (size_t i = 0; i < hops.count; i++)
		if (!is_stale_by(flow, journey, hops.list[i], may_finish))
			return false;
	return true;
}

static bool is_stranded(const struct flow_judge *judge, const struct conntrack_entry *entry)
{
	const struct return_path *path = return_path_of(judge->return_paths, entry->mark);

	return path && path->is_down[entry->source.address.family == AF_INET6] &&
	       (entry->status & IPS_NAT_MASK) == IPS_SRC_NAT;
}

static bool is_refused(struct flow *flow, const struct ruleset *rules)
{
	flow->asks_only_verdict = true;
	return is_stale(flow, rules, false);
}

static bool is_cut_off(const struct flow_judge *judge, const struct conntrack_entry *entry)
{
	return address_list_has(&judge->cut_off, &entry->source.address) ||
	       address_list_has(&judge->cut_off, &entry->reply_source.address);
}

static bool judge_flow(struct flow flow, const struct ruleset *rules, bool began_earlier)
{
	const struct conntrack_entry *entry = flow.entry;
	bool may_finish = (entry->protocol == IPPROTO_TCP || entry->protocol == IPPROTO_SCTP) &&
			  (entry->status & IPS_SEEN_REPLY) && !is_stranded(flow.judge, entry);
	bool masked = !prefix_equal(&entry->source.address, &entry->reply_destination.address);
	bool stays = (entry->status & IPS_EXPECTED) || (may_finish && masked);
	bool cut_off = is_cut_off(flow.judge, entry);

	if (entry->closed || (stays && !cut_off) || !imagine_first_packet(&flow))
		return false;
	flow.first.began_earlier = began_earlier;
	if (!stays && !(may_finish && flow.back.local) && is_stale(&flow, rules, may_finish))
		return true;
	return cut_off && is_refused(&flow, rules);
}

/* A connection outlives the time for which its address was in a set. */
bool flow_is_stale(struct flow_judge *judge, const struct ruleset *rules,
		   const struct conntrack_entry *entry)
{
	const struct flow flow = { .judge = judge, .entry = entry };

	return judge_flow(flow, rules, true) &&
	       (!dict_get(&rules->chains, CHAIN_DNS_QUEUE) || judge_flow(flow, rules, false));
}

void flow_judge_cut_off(struct flow_judge *judge, const struct address_list *addresses)
{
	for (size_t i = 0; i < addresses->count; i++)
		address_list_add(&judge->cut_off, &addresses->prefixes[i]);
	address_list_sort(&judge->cut_off);
}

void flow_judge_remember(struct flow_judge *judge, struct ruleset *rules)
{
	/* The oldest stay, as most entries began under those. */
	if (judge->earlier_count == EARLIER_RULESETS_MAX)
		ruleset_free(judge->earlier[--judge->earlier_count]);
	judge->earlier[judge->earlier_count++] = rules;
}

void flow_judge_refresh(struct flow_judge *judge)
{
	free(judge->routes);
	judge->routes = xzalloc(ROUTES_KNOWN * sizeof(*judge->routes));
	judge->bridges_meet_rules = sysctl_read("net/bridge/bridge-nf-call-iptables") > 0 ||
				    sysctl_read("net/bridge/bridge-nf-call-ip6tables") > 0;
}

void flow_judge_forget(struct flow_judge *judge)
{
	while (judge->earlier_count)
		ruleset_free(judge->earlier[--judge->earlier_count]);
	address_list_clear(&judge->cut_off);
	rerouting_clear(&judge->rerouting);
	free(judge->routes);
	judge->routes = NULL;
}
