// SPDX-License-Identifier: GPL-2.0
#include "ruleset/hairpin.h"

#include <linux/netfilter/nf_conntrack_common.h>

#include "model/way_out.h"
#include "model/zone.h"
#include "ruleset/ha.h"
#include "ruleset/narrowing.h"
#include "ruleset/policy.h"
#include "ruleset/rule.h"
#include "ruleset/steps.h"

static void add_own_address(struct set *set, const struct prefix *address)
{
	struct element element = prefix_element(address);

	if (address_field(SIDE_DESTINATION, address->family) == set->key &&
	    !prefix_is_loopback(address))
		set_add(set, &element);
}

static void add_named_addresses(struct set *set, const struct object *object)
{
	const struct item *item;

	object_for_each(item, object, ITEM_FORWARD_PORT)
		if (item_port_forward(item)->address.family)
			add_own_address(set, &item_port_forward(item)->address);
	object_for_each(item, object, ITEM_RULE) {
		const struct rich_address *to =
			&((struct rich_rule *)item->value.detail)->destination;

		if (item_port_forward(item) && !to->negated &&
		    to->prefix.length == 8 * field_sizes[set->key])
			add_own_address(set, &to->prefix);
	}
}

/* Those on the zone's interfaces, and those that its port forwards name. */
static const struct set *own_addresses(struct compiler *c, const struct object *zone, int family)
{
	struct set *set =
		set_find(c->ruleset, "zone/%s/own/%s", zone->name, source_family_name(family));

	if (set)
		return set;
	set = set_new(c->ruleset, address_field(SIDE_DESTINATION, family), 0, "zone/%s/own/%s",
		      zone->name, source_family_name(family));
	host_addresses_for_each(own, &c->options->addresses)
		if (zone_in_index(c->model, &c->interfaces, own->interface) == zone)
			add_own_address(set, &own->address);
	add_named_addresses(set, zone);
	for (size_t i = 0; i < c->policy_count; i++)
		if (policy_forwards_ports_of(c->policies[i], zone))
			add_named_addresses(set, c->policies[i]);
	set_normalise(set);
	return set;
}

static void call_policies_of(struct compiler *c, struct chain *chain, const struct object *zone,
			     bool early)
{
	for (size_t i = 0; i < c->policy_count; i++) {
		const struct object *policy = c->policies[i];
		const struct chain *rules;
		struct matches all = { 0 };

		if (!policy_forwards_ports_of(policy, zone) ||
		    (object_number(policy, ITEM_PRIORITY) < 0) != early)
			continue;
		rules = narrowed(c, policy, compile_own_rules(c, policy, HOOK_DNAT));
		if (!rules)
			continue;
		matches_add(&all);
		call_policy(chain, rules, all, policy_end(c, policy, SIDE_DESTINATION, true));
	}
}

/* In the order in which a packet of the zone meets them. */
static const struct chain *port_forwards_of(struct compiler *c, const struct object *zone)
{
	struct chain *chain = chain_find(c->ruleset, "zone/%s/port-forwards", zone->name);
	const struct chain *own = compile_own_rules(c, zone, HOOK_DNAT);

	if (chain)
		return chain;
	chain = chain_new(c->ruleset, "zone/%s/port-forwards", zone->name);
	call_policies_of(c, chain, zone, true);
	if (own)
		then_jump(rule_add(chain), own);
	call_policies_of(c, chain, zone, false);
	return chain;
}

void compile_hairpins(struct compiler *c, const struct object *from, struct chain *chain)
{
	static const int families[] = { AF_INET, AF_INET6 };

	for (size_t i = 0; i < c->port_forwarders.count; i++) {
		const struct object *zone = c->zones[c->port_forwarders.positions[i]];

		if (zone == from || (from && !way_out_of(c->model, from, zone)))
			continue;
		for (size_t f = 0; f < ARRAY_SIZE(families); f++) {
			const struct set *addresses = own_addresses(c, zone, families[f]);
			struct rule *r = rule_add(chain);

			match_set(r, addresses->key, addresses);
			then_jump(r, port_forwards_of(c, zone));
		}
	}
}

/* Otherwise the server would answer its neighbour directly, from the wrong address. */
void compile_hairpin_returns(struct compiler *c, struct chain *base)
{
	struct dict done = { 0 };
	struct chain *returns;
	struct rule *r;

	if (!model_forwards_ports(c->model))
		return;
	returns = chain_new(c->ruleset, "%s/hairpin", base->name);
	returns->origin.note = "the masquerade of a forwarded port that turns back";
	compile_floating_hairpins(c, returns);
	host_addresses_for_each(own, &c->options->addresses) {
		if (dict_get(&done, own->interface))
			continue;
		dict_add(&done, own->interface, returns);
		r = rule_add(returns);
		match_interface(r, SIDE_SOURCE, own->interface);
		match_interface(r, SIDE_DESTINATION, own->interface);
		then_masquerade(r);
	}
	dict_clear(&done);
	r = rule_add(base);
	match_any_bit(r, FIELD_CT_STATUS, IPS_DST_NAT);
	then_jump(r, returns);
}
