// SPDX-License-Identifier: GPL-2.0
#include "ruleset/compile.h"

#include <netinet/in.h>
#include <linux/netfilter.h>

#include "model/altnames.h"
#include "model/zone.h"
#include "ruleset/bindings.h"
#include "ruleset/direct.h"
#include "ruleset/dispatch.h"
#include "ruleset/dns.h"
#include "ruleset/ha.h"
#include "ruleset/hooks.h"
#include "ruleset/learned_sets.h"
#include "ruleset/names.h"
#include "ruleset/panic.h"
#include "ruleset/policy.h"
#include "ruleset/return_paths.h"
#include "ruleset/rule.h"
#include "ruleset/shaping.h"
#include "ruleset/simplify.h"
#include "uapi/gwnat.h"

/* After other tables' filters, so that only traffic which passes is counted. */
#define COUNT_PRIORITY 100000

static void collect_zones(struct compiler *c)
{
	const struct object *zone;

	model_for_each(zone, c->model, OBJECT_ZONE) {
		if (zone == zone_default(c->model))
			c->default_zone = c->zone_count;
		if (!zone_is_active(c->model, zone))
			continue;
		if (object_masquerades(zone))
			*array_push(c->uplinks.positions, c->uplinks.count) = c->zone_count;
		if (c->forwards_ports && zone_has_port_forwards(c->model, zone))
			*array_push(c->port_forwarders.positions, c->port_forwarders.count) =
				c->zone_count;
		if (zone_bans(zone) && object_has_any(zone, ITEM_SOURCE))
			*array_push(c->bans.positions, c->bans.count) = c->zone_count;
		for (enum side side = SIDE_SOURCE; side <= SIDE_DESTINATION; side++)
			c->has_priorities[side] |= object_number(zone, priority_at(side)) != 0;
		*array_push(c->zones, c->zone_count) = zone;
	}
}

static void compile_slow_counters(struct compiler *c)
{
	/* The sets outlast the rules, so that their counts survive the module's arrival. */
	const struct set *rx = set_new(c->ruleset, FIELD_IIFNAME, SET_DYNAMIC, SET_SLOW_RX);
	const struct set *tx = set_new(c->ruleset, FIELD_OIFNAME, SET_DYNAMIC, SET_SLOW_TX);
	struct chain *chain;

	if (!c->options->count_slow)
		return;
	chain = chain_new(c->ruleset, "slow");
	chain->base = (struct attachment){ "filter", NF_INET_FORWARD, COUNT_PRIORITY };
	then_count_by(rule_add(chain), rx);
	then_count_by(rule_add(chain), tx);
}

/* Marks each forwarded packet's connection, old ones too, if either end's zone opts out. */
static void compile_opt_outs(struct compiler *c)
{
	uint32_t bits = object_number(model_settings(c->model), ITEM_NO_FASTPATH_MARK);
	struct verdict *verdicts = xzalloc(c->zone_count * sizeof(*verdicts));
	struct chain *mark = chain_new(c->ruleset, "no-fastpath/set"), *base;

	for (size_t i = 0; i < c->zone_count; i++) {
		verdicts[i].code = VERDICT_RETURN;
		if (!object_flag(c->zones[i], ITEM_NO_FASTPATH))
			continue;
		verdicts[i] = (struct verdict){ VERDICT_GOTO, mark };
		if (!mark->count)
			then_assign(rule_add(mark), FIELD_CT_MARK, ~bits, bits);
	}
	if (chain_prune(c->ruleset, mark)) {
		base = chain_new(c->ruleset, CHAIN_OPT_OUT);
		base->base = (struct attachment){ "filter", NF_INET_FORWARD, COUNT_PRIORITY };
		for (enum side side = SIDE_SOURCE; side <= SIDE_DESTINATION; side++) {
			struct chain *end = chain_new(c->ruleset, "no-fastpath/%s",
						      side == SIDE_SOURCE ? "from" : "to");

			dispatch_to_zones(c, end, side, verdicts, verdicts);
			then_jump(rule_add(base), end);
		}
	}
	free(verdicts);
}

/*
 * The module asks this rule whether the table is in force; uapi/gwnat.h has the terms. It must be
 * the first chain, because the kernel unhooks a deleted table's chains one by one, in their order.
 */
static void compile_sentinel(struct compiler *c)
{
	struct chain *chain;
	struct rule *r;

	chain = chain_new(c->ruleset, "sentinel");
	chain->base = (struct attachment){ "filter", NF_INET_LOCAL_OUT, GWNAT_SENTINEL_PRIORITY };
	r = rule_add(chain);
	match_number(r, FIELD_MARK, GWNAT_SENTINEL_CALL);
	then_assign(r, FIELD_MARK, 0, GWNAT_SENTINEL_ANSWER);
}

struct ruleset *ruleset_compile(const struct model *model, const struct compile_options *options)
{
	struct compiler c = { .options = options, .ruleset = xzalloc(sizeof(*c.ruleset)) };

	c.model = model = c.ruleset->model = model_without_altnames(model, &options->links);
	model_supplement(c.ruleset->model,
			 options->supplement ? options->supplement : &(struct supplement){ 0 });
	compile_sentinel(&c);
	set_new(c.ruleset, FIELD_IIFNAME, SET_DYNAMIC, SET_DENIED);
	c.interfaces = zones_by_interface(model);
	c.forwards_ports = model_forwards_ports(model) || direct_rules_redirect(model);
	collect_zones(&c);
	collect_policies(&c);
	flatten_sources(&c);
	for (int hook = 0; hook < HOOK_COUNT; hook++)
		compile_hook(&c, hook);
	compile_direct_tables(&c);
	compile_early_route_check(&c);
	compile_floating_guards(&c);
	compile_dns(&c);
	compile_learning(&c);
	compile_return_paths(&c);
	compile_shaping(&c);
	compile_panic(&c);
	compile_opt_outs(&c);
	compile_slow_counters(&c);
	ruleset_sort_rules(c.ruleset);
	ruleset_simplify(c.ruleset);

	for (int i = 0; i < SOURCE_FAMILY_COUNT; i++)
		free(c.sources[i].spans.spans);
	free(c.zones);
	free(c.uplinks.positions);
	free(c.bans.positions);
	free(c.port_forwarders.positions);
	dict_clear(&c.interfaces);
	dict_free_keys(&c.exits);
	free(c.policies);
	free(c.helped.all);
	return c.ruleset;
}
