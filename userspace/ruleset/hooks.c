// SPDX-License-Identifier: GPL-2.0
/*
 * The skeleton of each hook. A new connection meets, in order: the base chain's prelude, the
 * choice of its zone, policies of negative priority, the zone's own rules, the other policies,
 * and the zone's ending.
 */
#include "ruleset/hooks.h"

#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_conntrack_common.h>

#include "model/zone.h"
#include "ruleset/bans.h"
#include "ruleset/blocks.h"
#include "ruleset/bridged.h"
#include "ruleset/clamps.h"
#include "ruleset/deny.h"
#include "ruleset/direct.h"
#include "ruleset/dispatch.h"
#include "ruleset/exits.h"
#include "ruleset/guests.h"
#include "ruleset/ha.h"
#include "ruleset/hairpin.h"
#include "ruleset/leaks.h"
#include "ruleset/policy.h"
#include "ruleset/return_paths.h"
#include "ruleset/reverse_path.h"
#include "ruleset/rule.h"
#include "ruleset/screening.h"
#include "ruleset/snat.h"
#include "ruleset/steps.h"

/* firewalld's offset: iptables rules at the standard priorities keep their precedence. */
#define AFTER_IPTABLES 10

struct hook_plan {
	struct attachment attachment;
	bool has_zones;
	bool permanent; /* the base chain stays even when nothing uses it */
	enum side side; /* the end of a packet that picks its zone */
	void (*prelude)(struct compiler *c, struct chain *base);
	void (*end_zone)(struct compiler *c, const struct object *zone, struct chain *chain,
			 const struct policy_chains *policies);
};

static void accept_established(struct chain *base)
{
	struct rule *r = rule_add(base);

	match_any_bit(r, FIELD_CT_STATE,
		      NF_CT_STATE_BIT(IP_CT_ESTABLISHED) | NF_CT_STATE_BIT(IP_CT_RELATED));
	then_accept(r);
}

static void accept_loopback(struct chain *base, enum side side)
{
	struct rule *r = rule_add(base);

	r->origin.note = "this host may always talk to itself";
	match_interface(r, side, "lo");
	then_accept(r);
}

static void input_prelude(struct compiler *c, struct chain *base)
{
	accept_established(base);
	accept_loopback(base, SIDE_SOURCE);
	compile_screening(c, HOOK_INPUT, base);
	drop_invalid_input(c, base);
	compile_heartbeats(c, base);
}

static void forward_prelude(struct compiler *c, struct chain *base)
{
	accept_established(base);
	compile_screening(c, HOOK_FORWARD, base);
}

static void output_prelude(struct compiler *c, struct chain *base)
{
	accept_established(base);
	accept_loopback(base, SIDE_DESTINATION);
	accept_pings(c, base);
}

static void snat_prelude(struct compiler *c, struct chain *base)
{
	accept_loopback(base, SIDE_DESTINATION);
	compile_hairpin_returns(c, base);
	compile_shares(c, base);
}

static void end_dnat(struct compiler *c, const struct object *zone, struct chain *chain,
		     const struct policy_chains *policies)
{
	compile_hairpins(c, zone, chain);
}

static void end_input(struct compiler *c, const struct object *zone, struct chain *chain,
		      const struct policy_chains *policies)
{
	static const uint8_t protocols[] = { IPPROTO_ICMP, IPPROTO_ICMPV6 };
	bool inverted = object_flag(zone, ITEM_ICMP_BLOCK_INVERSION);
	enum target target = object_number(zone, ITEM_TARGET);

	for (size_t i = 0; i < ARRAY_SIZE(protocols); i++) {
		struct rule icmp = { 0 };

		match_protocol(&icmp, protocols[i]);
		chain->origin =
			(struct origin){ zone, object_find(zone, ITEM_ICMP_BLOCK_INVERSION, NULL),
					 NOTE_TARGET };
		if (target == TARGET_DEFAULT && !inverted) {
			then_accept(rule_add_matching(chain, 0, &icmp));
		} else if (target == TARGET_ACCEPT && inverted) {
			log_denied(c, chain, 0, &icmp, zone->title, "icmp-block");
			deny_by_reject(c, rule_add_matching(chain, 0, &icmp));
		}
		free(icmp.steps);
	}
	compile_target(c, chain, zone);
}

static void end_forward(struct compiler *c, const struct object *zone, struct chain *chain,
			const struct policy_chains *policies)
{
	compile_exits(c, zone, chain, policies->cluster_out);
	compile_target(c, chain, zone);
}

static const struct hook_plan plans[HOOK_COUNT] = {
	[HOOK_MARK] = {
		.attachment = { "filter", NF_INET_PRE_ROUTING, -150 + AFTER_IPTABLES },
		.has_zones = true,
	},
	[HOOK_DNAT] = {
		.attachment = { "nat", NF_INET_PRE_ROUTING, -100 + AFTER_IPTABLES },
		.has_zones = true,
		.end_zone = end_dnat,
	},
	[HOOK_OUTPUT_DNAT] = {
		.attachment = { "nat", NF_INET_LOCAL_OUT, -100 + AFTER_IPTABLES },
	},
	[HOOK_INPUT] = {
		.attachment = { "filter", NF_INET_LOCAL_IN, AFTER_IPTABLES },
		.has_zones = true,
		.prelude = input_prelude,
		.end_zone = end_input,
	},
	[HOOK_FORWARD] = {
		.attachment = { "filter", NF_INET_FORWARD, AFTER_IPTABLES },
		.has_zones = true,
		.prelude = forward_prelude,
		.end_zone = end_forward,
	},
	[HOOK_OUTPUT] = {
		.attachment = { "filter", NF_INET_LOCAL_OUT, AFTER_IPTABLES },
		.prelude = output_prelude,
	},
	[HOOK_SNAT] = {
		.attachment = { "nat", NF_INET_POST_ROUTING, 100 + AFTER_IPTABLES },
		.has_zones = true,
		.side = SIDE_DESTINATION,
		.prelude = snat_prelude,
		/* With no NAT chain, the kernel stops translating the connections that exist. */
		.permanent = true,
	},
};

static void call(struct chain *chain, const struct chain *callee)
{
	if (callee)
		then_jump(rule_add(chain), callee);
}

/* A zone's chains at one hook. Any may be NULL. */
struct zone_chains {
	const struct object *zone;
	const struct chain *bans, *own, *ending;
};

static struct verdict enter_zone(struct compiler *c, struct chain *entry,
				 const struct zone_chains *chains,
				 const struct policy_chains *policies, bool by_source)
{
	entry->zone = chains->zone;
	call(entry, chains->bans);
	call(entry, policies->before[by_source]);
	call(entry, chains->own);
	call(entry, policies->after[by_source]);
	if (chains->ending)
		then_goto(rule_add(entry), chains->ending);
	entry = chain_prune(c->ruleset, entry);
	return (struct verdict){ entry ? VERDICT_GOTO : VERDICT_RETURN, entry };
}

/* A banned source gets no way out but those that name its zone. */
static struct verdict enter_ban(struct compiler *c, enum hook hook, struct chain *entry,
				const struct zone_chains *usual)
{
	struct policy_chains policies = compile_ban_policies(c, hook, usual->zone);
	struct zone_chains chains = { usual->zone, NULL, usual->own, usual->ending };

	if (hook == HOOK_DNAT) {
		chains.ending = NULL;
	} else if (hook == HOOK_FORWARD) {
		struct chain *ending = chain_new(c->ruleset, "%s/end", entry->name);

		end_forward(c, usual->zone, ending, &policies);
		chains.ending = ending;
	}
	return enter_zone(c, entry, &chains, &policies, true);
}

/* What the zone of the destination does not translate falls to that of the outgoing interface. */
static struct verdict visit_zone(struct compiler *c, struct chain *entry,
				 const struct zone_chains *chains,
				 const struct policy_chains *policies)
{
	bool forwards_ports = c->forwards_ports;

	if (chains->own || forwards_ports)
		call(entry, policies->before[true]);
	call(entry, chains->own);
	if (forwards_ports)
		spare_forwarded_clients(c, entry, policies->after[true]);
	entry = chain_prune(c->ruleset, entry);
	return (struct verdict){ entry ? VERDICT_JUMP : VERDICT_NONE, entry };
}

static struct verdict enter_by_source(struct compiler *c, enum hook hook,
				      const struct zone_chains *chains,
				      const struct policy_chains *policies)
{
	struct chain *entry =
		chain_new(c->ruleset, "%s/zone/%s/by-source", hook_name(hook), chains->zone->name);

	if (plans[hook].side == SIDE_DESTINATION)
		return visit_zone(c, entry, chains, policies);
	if (zone_bans(chains->zone))
		return enter_ban(c, hook, entry, chains);
	return enter_zone(c, entry, chains, policies, true);
}

static void compile_zones(struct compiler *c, enum hook hook, struct chain *base,
			  const struct policy_chains *policies)
{
	struct verdict *by_source = xzalloc(c->zone_count * sizeof(*by_source));
	struct verdict *by_interface = xzalloc(c->zone_count * sizeof(*by_interface));
	const struct hook_plan *plan = &plans[hook];
	bool any = false;

	for (size_t i = 0; i < c->zone_count; i++) {
		const struct object *zone = c->zones[i];
		struct zone_chains chains = { .zone = zone,
					      .own = compile_own_rules(c, zone, hook) };
		struct chain *chain;

		if (hook == HOOK_FORWARD)
			chains.bans = compile_banned_destinations(c, zone);
		if (plan->end_zone) {
			chain = chain_new(c->ruleset, "%s/zone/%s/end", hook_name(hook),
					  zone->name);
			compile_guests(c, hook, zone, chain);
			plan->end_zone(c, zone, chain, policies);
			chains.ending = chain_prune(c->ruleset, chain);
		}
		/* Where the destination picks the zone, it says nothing about the source. */
		chain = chain_new(c->ruleset, "%s/zone/%s", hook_name(hook), zone->name);
		by_interface[i] =
			enter_zone(c, chain, &chains, policies, plan->side == SIDE_DESTINATION);
		if (object_has_any(zone, ITEM_SOURCE))
			by_source[i] = enter_by_source(c, hook, &chains, policies);
		any |= by_source[i].chain || by_interface[i].chain;
	}
	if (any && plan->attachment.hook == NF_INET_PRE_ROUTING)
		pass_bridged_arrivals(c, base);
	if (any)
		dispatch_to_zones(c, base, plan->side, by_source, by_interface);
	free(by_source);
	free(by_interface);
}

/* What not even a direct rule can get past. */
static void compile_guards(struct compiler *c, enum hook hook, struct chain *base,
			   const struct chain *direct)
{
	if (hook == HOOK_FORWARD)
		pass_bridged(c, base, direct);
	if (hook == HOOK_SNAT)
		pass_bridged_departures(c, base);
	if (hook == HOOK_FORWARD || hook == HOOK_INPUT || hook == HOOK_OUTPUT) {
		compile_blocks(c, hook, base);
		compile_clamps(c, hook, base);
	}
	compile_reverse_path(c, hook, base);
	if (hook == HOOK_FORWARD) {
		compile_leak_checks(c, base);
		compile_killed_nodes(c, base);
		compile_node_limits(c, base);
	}
	if (hook == HOOK_INPUT)
		compile_sync_port(c, base);
}

void compile_hook(struct compiler *c, enum hook hook)
{
	const struct hook_plan *plan = &plans[hook];
	struct chain *base = chain_new(c->ruleset, "%s", hook_name(hook));
	struct policy_chains policies = compile_policies(c, hook);
	const struct chain *direct = compile_direct_rules(c, hook);

	base->base = plan->attachment;
	compile_guards(c, hook, base, direct);
	call(base, direct);
	if (plan->prelude && (plan->has_zones || policies.before[1] || policies.after[1]))
		plan->prelude(c, base);
	if (plan->has_zones) {
		compile_zones(c, hook, base, &policies);
	} else {
		call(base, policies.before[1]);
		call(base, policies.after[1]);
	}
	if (hook == HOOK_OUTPUT_DNAT)
		compile_hairpins(c, NULL, base);
	if (!plan->permanent)
		chain_prune(c->ruleset, base);
}
