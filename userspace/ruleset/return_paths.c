// SPDX-License-Identifier: GPL-2.0
/*
 * A packet from an uplink writes that uplink's number into its connection's mark, and the packets
 * that go the other way are routed by it. Every slow packet writes it, so an older connection, one
 * that another gateway began, and one whose uplink has got another number all catch up.
 */
#include "ruleset/return_paths.h"

#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/rtnetlink.h>

#include "model/shaping.h"
#include "ruleset/rule.h"

/* Other rules find the packet's mark as they left it, but between these two. */
#define AFTER_MANGLE (-130)
#define BEFORE_MANGLE (-160)

static struct chain *base_chain(struct compiler *c, const char *name, struct attachment attachment)
{
	struct chain *chain = chain_new(c->ruleset, "uplinks/%s", name);

	chain->base = attachment;
	return chain;
}

/*
 * A connection that began inside stays only if it is TCP and has the uplink's address, since it
 * would not survive a move. Any other follows the routes.
 */
static const struct chain *compile_record(struct compiler *c, uint32_t mask, unsigned int number)
{
	struct chain *chain = chain_new(c->ruleset, "uplinks/%u", number);
	struct rule *inbound = rule_add(chain), *masked = rule_add(chain), *own = rule_add(chain);

	rule_step(inbound, STEP_EQUAL, FIELD_CT_DIRECTION);
	match_protocol(masked, IPPROTO_TCP);
	match_any_bit(masked, FIELD_CT_STATUS, IPS_SRC_NAT);
	match_protocol(own, IPPROTO_TCP);
	match_bits(own, FIELD_CT_MARK, mask, uplink_mark(mask, number))->negated = true;
	match_number(own, FIELD_DESTINATION_TYPE, RTN_LOCAL);
	for (size_t i = 0; i < chain->count; i++)
		then_assign(chain->rules[i], FIELD_CT_MARK, ~mask, uplink_mark(mask, number));
	return chain;
}

static void compile_marks(struct compiler *c, const struct uplinks *uplinks)
{
	struct chain *arriving = base_chain(
		c, "arriving", (struct attachment){ "filter", NF_INET_PRE_ROUTING, AFTER_MANGLE });
	struct chain *own = base_chain(
		c, "own", (struct attachment){ "route", NF_INET_LOCAL_OUT, AFTER_MANGLE });
	struct chain *leaving = base_chain(
		c, "leaving", (struct attachment){ "filter", NF_INET_POST_ROUTING, BEFORE_MANGLE });
	struct chain *follow = chain_new(c->ruleset, "uplinks/follow");
	uint32_t mask = uplink_mark_mask(c->model);
	struct rule *r;

	for (unsigned int number = 1; number <= uplinks->count && number <= UPLINKS_MAX; number++) {
		const struct uplink *uplink = &uplinks->list[number - 1];

		/* What uses it without a default route is somebody else's policy routing. */
		if (!uplink->routed)
			continue;
		r = rule_add(arriving);
		match_whole_name(r, FIELD_IIFNAME, uplink->link->name);
		then_goto(r, compile_record(c, mask, number));
		r = rule_add(follow);
		match_bits(r, FIELD_CT_MARK, mask, uplink_mark(mask, number));
		then_assign(r, FIELD_MARK, ~mask, uplink_mark(mask, number));
	}
	then_goto(rule_add(arriving), follow);
	then_goto(rule_add(own), follow);
	/* A tunnel would route its own packet by it, and a tc filter compares the whole mark. */
	r = rule_add(leaving);
	match_any_bit(r, FIELD_CT_MARK, mask);
	then_assign(r, FIELD_MARK, ~mask, 0);
}

void compile_return_paths(struct compiler *c)
{
	struct uplinks uplinks;

	if (!model_watches_uplinks(c->model))
		return;
	uplinks = uplinks_find(c->model, &c->options->links, &c->options->default_routes);
	if (uplinks.count > 1)
		compile_marks(c, &uplinks);
	free(uplinks.list);
}

/* Only a privileged program can give its packets such a priority. */
void accept_pings(struct compiler *c, struct chain *output)
{
	const struct object *routes = model_routes(c->model);
	const struct item *item;

	object_for_each(item, routes, ITEM_ROUTE) {
		struct rule *r;

		if (!((const struct route *)item->value.detail)->watched)
			continue;
		r = rule_add(output);
		match_number(r, FIELD_PRIORITY, CLASSES_HANDLE);
		then_accept(r);
		return;
	}
}
