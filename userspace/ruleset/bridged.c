// SPDX-License-Identifier: GPL-2.0
/*
 * With br_netfilter, frames that cross a bridge meet the rules as if they were routed. nftables
 * cannot ask which they are, but a packet that is to be routed has one of this host's MAC addresses.
 */
#include "ruleset/bridged.h"

#include <linux/if_packet.h>
#include <linux/netfilter/nf_conntrack_common.h>

#include "ruleset/rule.h"

/* NULL if the host has none. */
static const struct set *bridges(struct compiler *c)
{
	struct set *set = set_find(c->ruleset, "bridges");

	if (set)
		return set;
	links_for_each(link, &c->options->links)
	{
		struct element element = interface_element(link->name);

		if (!link->is_bridge)
			continue;
		if (!set)
			set = set_new(c->ruleset, FIELD_IIFNAME, 0, "bridges");
		set_add(set, &element);
	}
	if (set)
		set_normalise(set);
	return set;
}

static const struct set *own_macs(struct compiler *c)
{
	struct set *set = set_find(c->ruleset, "own-macs");

	if (set)
		return set;
	set = set_new(c->ruleset, FIELD_ETHER_DADDR, 0, "own-macs");
	links_for_each(link, &c->options->links)
	{
		struct element element = prefix_element(&link->mac);

		if (link->mac.family)
			set_add(set, &element);
	}
	set_normalise(set);
	return set;
}

void pass_bridged_arrivals(struct compiler *c, struct chain *base)
{
	struct rule *r;

	if (!bridges(c))
		return;
	r = rule_add(base);
	match_set(r, FIELD_IIFNAME, bridges(c));
	/* What is for everybody is for this host too. */
	match_packet_type(r, PACKET_HOST);
	match_set(r, FIELD_ETHER_DADDR, own_macs(c))->negated = true;
	then_accept(r);
}

void matches_add_bridged(struct compiler *c, struct matches *matches, bool negated)
{
	struct rule *part;

	if (!negated) {
		links_for_each(link, &c->options->links)
		{
			if (!link->is_bridge)
				continue;
			part = matches_add(matches);
			match_whole_name(part, FIELD_IIFNAME, link->name);
			match_whole_name(part, FIELD_OIFNAME, link->name);
			match_set(part, FIELD_ETHER_DADDR, own_macs(c))->negated = true;
		}
		return;
	}
	part = matches_add(matches);
	if (!bridges(c))
		return;
	match_set(part, FIELD_IIFNAME, bridges(c))->negated = true;
	part = matches_add(matches);
	match_set(part, FIELD_IIFNAME, bridges(c));
	match_set(part, FIELD_ETHER_DADDR, own_macs(c));
}

/* br_netfilter bridges a forwarded port that turns back, though it was sent to this host. */
static struct chain *begin_test(struct compiler *c, struct chain *base, enum field bridge)
{
	struct chain *test = chain_new(c->ruleset, "%s/bridges", base->name);
	struct rule *r = rule_add(base);

	if (bridge == FIELD_OIFNAME)
		rule_step(r, STEP_EQUAL, FIELD_IIF);
	match_set(r, bridge, bridges(c));
	then_jump(r, test);
	r = rule_add(test);
	match_any_bit(r, FIELD_CT_STATUS, IPS_DST_NAT);
	then_verdict(r, (struct verdict){ VERDICT_RETURN, NULL });
	return test;
}

void pass_bridged(struct compiler *c, struct chain *base, const struct chain *rules)
{
	struct matches frames = { 0 };
	struct chain *test, *passing;

	if (!bridges(c))
		return;
	test = begin_test(c, base, FIELD_IIFNAME);
	passing = chain_new(c->ruleset, "%s/bridged", base->name);
	matches_add_bridged(c, &frames, false);
	for (size_t i = 0; i < frames.count; i++)
		then_goto(rule_add_matching(test, 0, &frames.parts[i]), passing);
	matches_free(&frames);
	if (rules)
		then_jump(rule_add(passing), rules);
	then_accept(rule_add(passing));
}

/* Here they show no incoming interface. Nor do this host's own packets, but those have no MAC yet. */
void pass_bridged_departures(struct compiler *c, struct chain *base)
{
	struct chain *test;
	struct rule *r;

	if (!bridges(c))
		return;
	test = begin_test(c, base, FIELD_OIFNAME);
	/* Without an incoming interface, nft could not read back its listing of a lookup. */
	for (size_t i = 0; i < own_macs(c)->count; i++) {
		r = rule_add(test);
		memcpy(rule_step(r, STEP_EQUAL, FIELD_ETHER_DADDR)->value,
		       own_macs(c)->elements[i].first, KEY_SIZE);
		then_verdict(r, (struct verdict){ VERDICT_RETURN, NULL });
	}
	r = rule_add(test);
	rule_step(r, STEP_EQUAL, FIELD_ETHER_DADDR)->negated = true;
	then_accept(r);
}
