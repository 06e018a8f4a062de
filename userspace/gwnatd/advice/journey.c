// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/journey.h"

#include <errno.h>
#include <linux/netfilter/nf_conntrack_common.h>
#include <net/if_arp.h>
#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>

#include "model/ha.h"

static struct packet first_packet(const struct journey *j)
{
	struct packet packet = packet_opening(j->protocol, j->source.port, j->destination.port);
	int family = j->source.address.family;

	packet_set_end(&packet, SIDE_SOURCE, family, j->source.address.address, j->arrival);
	packet_set_end(&packet, SIDE_DESTINATION, family, j->destination.address.address, "");
	packet_set(&packet, FIELD_ROUTE_BACK, &(uint32_t){ j->has_route_back });
	packet.fields[FIELD_ICMP_TYPE][0] = family == AF_INET ? ICMP_ECHO : ICMP6_ECHO_REQUEST;
	if (j->mac.family) {
		packet_set(&packet, FIELD_IIFTYPE, &(uint16_t){ ARPHRD_ETHER });
		packet_set(&packet, FIELD_ETHER_SADDR, j->mac.address);
	}
	return packet;
}

/* Where the kernel sends a port that is forwarded to no address. */
static struct prefix redirected_to(const struct journey *j)
{
	const struct host *host = j->daemon->host;

	for (const struct host_address *own = host->addresses;
	     own < host->addresses + host->address_count; own++)
		if (streq(own->interface, *j->arrival ? j->arrival : "lo") &&
		    own->address.family == j->source.address.family)
			return own->address;
	return j->destination.address;
}

static void forward_port(const struct journey *j, const struct ruleset *rules, struct fate *fate)
{
	const struct translation *to;

	fate->sent_to = j->destination;
	if (ruleset_trace(rules, *j->arrival ? CHAIN_DNAT : CHAIN_OUTPUT_DNAT, &fate->packet,
			  &fate->port_forward) != OUTCOME_TRANSLATE) {
		fate->port_forward.last = NULL;
		return;
	}
	to = &fate->port_forward.last->translation;
	fate->sent_to.address = to->first.family ? to->first : redirected_to(j);
	if (to->ports.last &&
	    (fate->sent_to.port < to->ports.first || fate->sent_to.port > to->ports.last))
		fate->sent_to.port = to->ports.first;
	packet_set(&fate->packet, FIELD_DPORT, &(uint16_t){ htons(fate->sent_to.port) });
	packet_set(&fate->packet, FIELD_CT_STATUS, &(uint32_t){ IPS_DST_NAT });
}

static void obstruct(struct fate *fate, enum outcome outcome, const char *obstacle)
{
	fate->by_kernel = outcome;
	fate->obstacle = obstacle;
}

static void cure_by_sysctl(struct fate *fate, const char *name, int value)
{
	char *word = sysctl_word(name);

	snprintf(fate->cure, sizeof(fate->cure), "sysctl -w %s=%d", word, value);
	free(word);
}

static bool forwards(const struct journey *j, struct fate *fate)
{
	char name[SYSCTL_NAME_MAX];

	if (j->source.address.family == AF_INET6) {
		snprintf(fate->cure, sizeof(fate->cure), "gwctl settings --forward-ipv6 on");
		if (model_forwards(j->daemon->running, AF_INET6))
			cure_by_sysctl(fate, IPV6_FORWARDING, 1);
		return sysctl_read(IPV6_FORWARDING) > 0;
	}
	interface_sysctl(name, j->arrival, "forwarding");
	cure_by_sysctl(fate, forwarding_is_on() ? name : IPV4_FORWARDING, 1);
	return sysctl_read(name) > 0;
}

static void fail_to_route(const struct journey *j, struct fate *fate, int error, bool has_route)
{
	char name[SYSCTL_NAME_MAX];

	if (has_route && j->source.address.family == AF_INET && rp_filter_of(j->arrival) &&
	    !j->has_route_back) {
		obstruct(fate, OUTCOME_DROP,
			 "rp_filter drops it, as the route back to its source leaves elsewhere");
		interface_sysctl(name, j->arrival, "rp_filter");
		if (rp_filter_of(j->arrival) == RP_FILTER_STRICT)
			cure_by_sysctl(fate, name, RP_FILTER_LOOSE);
	} else if (error == -EINVAL) {
		obstruct(fate, OUTCOME_DROP, "the kernel's routing discards it; see ip route");
	} else {
		obstruct(fate, OUTCOME_REJECT, "no route leads there; see ip route");
	}
}

static void find_route(const struct journey *j, struct fate *fate)
{
	struct route_question question = { .destination = fate->sent_to.address,
					   .source = j->source.address,
					   .arrival = *j->arrival ? j->arrival : NULL };
	int error = route_lookup(&j->daemon->rtnl, &question.destination, &fate->route);
	struct route_answer exact;
	bool has_route = !error;

	fate->way = WAY_OUTPUT;
	if (*j->arrival)
		fate->way = has_route && !fate->route.unicast ? WAY_INPUT : WAY_FORWARD;
	if (fate->way == WAY_FORWARD && !forwards(j, fate)) {
		obstruct(fate, OUTCOME_DROP, "the kernel's forwarding is off");
		return;
	}
	fate->cure[0] = '\0';
	memcpy(&question.mark, fate->packet.fields[FIELD_MARK], sizeof(question.mark));
	error = route_ask(&j->daemon->rtnl, &question, &exact);
	if (error)
		fail_to_route(j, fate, error, has_route);
	else
		fate->route = exact;
}

static enum outcome filter(const struct ruleset *rules, const char *chain, struct fate *fate)
{
	enum outcome outcome = ruleset_trace(rules, chain, &fate->packet, &fate->filter);

	if (outcome != OUTCOME_NONE)
		return outcome;
	fate->filter.origin = (struct origin){ .note = "no rule refuses it" };
	return OUTCOME_ACCEPT;
}

static bool is_for_another_gateway(const struct journey *j, const struct object *ha)
{
	const struct prefix *to = &j->destination.address;
	const struct item *item;

	object_for_each(item, ha, ITEM_SHARE)
		if (prefix_equal(to, &((const struct share *)item->value.detail)->public.address))
			return streq(j->arrival, object_text(ha, ITEM_OUTSIDE)) &&
			       !host_has(j->daemon->host, to);
	return false;
}

struct fate journey_follow(const struct journey *j, const struct model *model,
			   const struct ruleset *rules)
{
	static const char *const chains[] = {
		[WAY_INPUT] = CHAIN_INPUT,
		[WAY_FORWARD] = CHAIN_FORWARD,
		[WAY_OUTPUT] = CHAIN_OUTPUT,
	};
	struct fate fate = { .packet = first_packet(j), .by_rules = OUTCOME_ACCEPT };
	const struct prefix *to = &fate.sent_to.address;

	if (*j->arrival) {
		fate.by_rules = filter(rules, CHAIN_ROUTE_CHECK, &fate);
		ruleset_trace(rules, CHAIN_MARK, &fate.packet, &(struct trace){ 0 });
	}
	forward_port(j, rules, &fate);
	find_route(j, &fate);
	if (is_for_another_gateway(j, model_ha(model)))
		obstruct(&fate, OUTCOME_DROP,
			 "this gateway does not hold that public address; see gwctl ha");
	packet_set_end(&fate.packet, SIDE_DESTINATION, to->family, to->address,
		       fate.way == WAY_INPUT ? "" : fate.route.interface);
	if (fate.route.unicast)
		fate.to_zone = zone_of_sender(model, to, fate.route.interface);
	if (fate.by_rules == OUTCOME_ACCEPT)
		fate.by_rules = filter(rules, chains[fate.way], &fate);
	if (fate.way == WAY_INPUT ||
	    ruleset_trace(rules, CHAIN_SNAT, &fate.packet, &fate.translation) != OUTCOME_TRANSLATE)
		fate.translation.last = NULL;
	else if (fate.translation.origin.object == model_ha(model) && !fate.obstacle &&
		 !host_has(j->daemon->host, &fate.translation.last->translation.first))
		obstruct(
			&fate, OUTCOME_DROP,
			"this gateway does not hold the address of that node's share; see gwctl ha");
	return fate;
}
