// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel hands the queues out in turn, and remembers each address's in a map. So no two nodes
 * have the same one until all are taken, however they are numbered, and gwnatd need not run.
 */
#include "ruleset/shaping.h"

#include <netinet/in.h>
#include <linux/netfilter.h>

#include "model/shaping.h"
#include "ruleset/dispatch.h"
#include "ruleset/rule.h"

/* After other tables' filters, so that a packet which is refused takes no queue. */
#define SHAPING_PRIORITY 100000

static const int families[] = { AF_INET, AF_INET6 };
static const char *const ends[] = { [SIDE_SOURCE] = "from", [SIDE_DESTINATION] = "to" };

/* This is class_of_queue(), for kernels that cannot shift. */
static const struct chain *compile_next_queue(struct compiler *c, const struct pool *pool,
					      const char *name)
{
	struct chain *chain = chain_new(c->ruleset, "%s/next", name);

	then_take_turn(rule_add(chain), CLASSES_HANDLE | pool->first, pool->count);
	for (uint32_t bit = 1; bit & QUEUE_MOVED_BITS; bit <<= 1) {
		struct rule *r = rule_add(chain);

		match_any_bit(r, FIELD_PRIORITY, bit);
		then_assign(r, FIELD_PRIORITY, ~0U, bit | bit << QUEUE_MOVE);
	}
	return chain;
}

static void use_maps(struct chain *chain, enum step_kind kind, enum side side,
		     const struct set *const *maps)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		struct rule *r = rule_add(chain);

		match_family(r, families[i]);
		rule_step(r, kind, address_field(side, families[i]))->set = maps[i];
		then_accept(r);
	}
}

/* Fills in a verdict for each end at which the node may be. */
static void compile_pool(struct compiler *c, const struct pool *pool, struct verdict *by_side)
{
	/* A map is of no use once its pool has moved. */
	char *name = xasprintf("shaping/%u-%u", pool->first, pool->first + pool->count - 1);
	const struct chain *next = compile_next_queue(c, pool, name);
	const struct set *maps[ARRAY_SIZE(families)];

	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		maps[i] = set_new(c->ruleset, address_field(SIDE_SOURCE, families[i]),
				  SET_DYNAMIC | SET_PRIORITIES, "%s/%s", name,
				  source_family_name(families[i]));
	for (enum side side = SIDE_SOURCE; side <= SIDE_DESTINATION; side++) {
		struct chain *chain = chain_new(c->ruleset, "%s/%s", name, ends[side]);

		use_maps(chain, STEP_RECALL, side, maps);
		then_jump(rule_add(chain), next);
		use_maps(chain, STEP_REMEMBER, side, maps);
		/* The map is full. */
		then_assign(rule_add(chain), FIELD_PRIORITY, 0, class_of_queue(pool->first));
		by_side[side] = (struct verdict){ VERDICT_GOTO, chain };
	}
	free(name);
}

static struct verdict choose_pool(struct compiler *c, const struct pools *pools,
				  struct verdict (*by_pool)[2], enum side side)
{
	struct verdict *verdicts;
	struct chain *chain;

	if (pools->count == 1)
		return by_pool[0][side];
	verdicts = xzalloc(c->zone_count * sizeof(*verdicts));
	for (size_t i = 0; i < c->zone_count; i++)
		for (size_t n = 0; n < pools->count; n++)
			if (!n || pools->list[n].zone == c->zones[i])
				verdicts[i] = by_pool[n][side];
	chain = chain_new(c->ruleset, "shaping/%s", ends[side]);
	dispatch_to_zones(c, chain, side, verdicts, verdicts);
	free(verdicts);
	return (struct verdict){ VERDICT_GOTO, chain };
}

static void compile_base(struct compiler *c, const struct uplinks *uplinks)
{
	struct chain *base = chain_new(c->ruleset, "shaping");
	const struct pools pools = pools_of(c->model);
	struct verdict by_pool[POOLS_MAX][2] = { 0 };

	base->base = (struct attachment){ "filter", NF_INET_FORWARD, SHAPING_PRIORITY };
	for (size_t n = 0; n < pools.count; n++)
		compile_pool(c, &pools.list[n], by_pool[n]);
	for (enum side node = SIDE_SOURCE; node <= SIDE_DESTINATION; node++) {
		struct verdict verdict = choose_pool(c, &pools, by_pool, node);

		uplinks_for_each(uplink, uplinks) {
			struct rule *r = rule_add(base);

			match_whole_name(r, node == SIDE_SOURCE ? FIELD_OIFNAME : FIELD_IIFNAME,
					 uplink->link->name);
			then_verdict(r, verdict);
		}
	}
}

void compile_shaping(struct compiler *c)
{
	struct uplinks uplinks =
		shaped_uplinks(c->model, &c->options->links, &c->options->default_routes);

	if (uplinks.count)
		compile_base(c, &uplinks);
	free(uplinks.list);
}
