// SPDX-License-Identifier: GPL-2.0
/* Masquerade, SNAT, port forwards and their hairpins. */
#include <linux/netfilter/nf_conntrack_common.h>

#include "model/zone.h"
#include "ruleset/compiler.h"
#include "ruleset/rule.h"

#define PREFIX_LENGTH_MAX 128

static void match_snat(struct rule *rule, const struct snat *snat)
{
	match_family(rule, snat->first.family);
	if (snat->source.family)
		match_prefix(rule, SIDE_SOURCE, &snat->source);
	else /* this host may not hold the address, and must still be answered */
		match_forwarded(rule);
}

void compile_source_translation(const struct scope *scope)
{
	const struct item *item;
	struct rule *r;

	if (scope->hook != HOOK_SNAT)
		return;
	/* The longest prefix comes first, and all come before a masquerade. */
	object_for_each(item, scope->object, ITEM_SNAT) {
		const struct snat *snat = item->value.detail;

		scope->chain->origin.item = item;
		r = rule_add_ordered(scope->chain,
				     STAGE_SNAT + PREFIX_LENGTH_MAX -
					     (snat->source.family ? snat->source.length : -1));
		match_snat(r, snat);
		then_translate(r, &(struct translation){ .side = SIDE_SOURCE,
							 .first = snat->first,
							 .last = snat->last });
	}
	if (object_flag(scope->object, ITEM_MASQUERADE)) {
		scope->chain->origin.item = object_find(scope->object, ITEM_MASQUERADE, NULL);
		r = rule_add_ordered(scope->chain, STAGE_ALLOW);
		match_family(r, AF_INET);
		then_masquerade(r);
	}
}

const struct chain *translated_only(struct compiler *c, const struct object *zone,
				    const struct chain *next)
{
	struct chain *gate = chain_find(c->ruleset, "forward/zone/%s/translated", zone->name);
	struct matches covered = { 0 };
	const struct item *item;
	bool ipv6 = false;

	if (gate || object_flag(zone, ITEM_MASQUERADE))
		return gate ? gate : next;
	object_for_each(item, zone, ITEM_SNAT)
		match_snat(matches_add(&covered), item->value.detail);
	object_for_each(item, zone, ITEM_RULE)
		if (item_masquerades(item))
			matches_add_rich(c, &covered, item->value.detail);
	/* IPv6 that nothing translates is routed, as it is beside a plain masquerade. */
	for (size_t i = 0; i < covered.count; i++)
		ipv6 |= covered.parts[i].family != AF_INET;
	if (!ipv6)
		match_family(matches_add(&covered), AF_INET6);

	gate = chain_new(c->ruleset, "forward/zone/%s/translated", zone->name);
	for (size_t i = 0; i < covered.count; i++)
		then_goto(rule_add_matching(gate, 0, &covered.parts[i]), next);
	matches_free(&covered);
	return gate;
}

static void then_send_to(struct rule *rule, const struct port_forward *forward,
			 struct port_range ports)
{
	then_translate(rule, &(struct translation){ .side = SIDE_DESTINATION,
						    .first = forward->to_address,
						    .last = forward->to_address,
						    .ports = ports });
}

void then_forward_port(const struct scope *scope, struct rule *rule,
		       const struct port_forward *forward)
{
	const struct port_range *from = &forward->ports;
	struct chain *shift;

	if (!port_forward_shifts(forward)) {
		then_send_to(rule, forward, forward->to_ports);
		return;
	}
	/* Given a range, the kernel would pick any port of it. */
	shift = chain_new(scope->compiler->ruleset, "%s/shift%u", scope->chain->name,
			  ++scope->compiler->shifts);
	shift->origin = rule->origin;
	then_jump(rule, shift);
	for (int i = 0; i <= from->last - from->first; i++) {
		uint16_t port = from->first + i, to_port = forward->to_ports.first + i;
		struct rule *r = rule_add(shift);

		match_family(r, rule->family);
		match_ports(r, SIDE_DESTINATION,
			    &(struct port_range){ from->protocol, port, port });
		then_send_to(r, forward, (struct port_range){ from->protocol, to_port, to_port });
	}
}

void compile_port_forwards(const struct scope *scope)
{
	const struct item *item;

	if (!scope_redirects(scope))
		return;
	object_for_each(item, scope->object, ITEM_FORWARD_PORT) {
		const struct port_forward *forward = item->value.detail;
		/* One for a single address goes before one for any. */
		struct rule *r = rule_add_ordered(
			scope->chain, forward->address.family ? STAGE_DENY : STAGE_ALLOW);

		r->origin.item = item;
		match_family(r, port_forward_family(forward));
		if (forward->address.family)
			match_prefix(r, SIDE_DESTINATION, &forward->address);
		match_ports(r, SIDE_DESTINATION, &forward->ports);
		then_forward_port(scope, r, forward);
	}
}

static void add_own_address(struct set *set, const struct prefix *address)
{
	struct element element = prefix_element(address);

	if (address_field(SIDE_DESTINATION, address->family) == set->key)
		set_add(set, &element);
}

/* Those on the zone's interfaces, and those that its port forwards name. */
static const struct set *own_addresses(struct compiler *c, const struct object *zone, int family)
{
	struct set *set =
		set_find(c->ruleset, "zone/%s/own/%s", zone->name, source_family_name(family));
	const struct item *item;

	if (set)
		return set;
	set = set_new(c->ruleset, address_field(SIDE_DESTINATION, family), 0, "zone/%s/own/%s",
		      zone->name, source_family_name(family));
	for (size_t i = 0; i < c->options->address_count; i++)
		if (zone_of_interface(c->model, c->options->addresses[i].interface) == zone)
			add_own_address(set, &c->options->addresses[i].address);
	object_for_each(item, zone, ITEM_FORWARD_PORT)
		if (item_port_forward(item)->address.family)
			add_own_address(set, &item_port_forward(item)->address);
	object_for_each(item, zone, ITEM_RULE) {
		const struct rich_address *to =
			&((struct rich_rule *)item->value.detail)->destination;

		if (item_port_forward(item) && !to->negated &&
		    to->prefix.length == 8 * field_sizes[set->key])
			add_own_address(set, &to->prefix);
	}
	set_normalise(set);
	return set;
}

void compile_hairpins(struct compiler *c, const struct object *from, struct chain *chain)
{
	static const int families[] = { AF_INET, AF_INET6 };

	for (size_t i = 0; i < c->zone_count; i++) {
		const struct object *zone = c->zones[i];

		if (zone == from || !object_forwards_ports(zone) ||
		    !zone_may_exit(c->model, from, zone))
			continue;
		for (size_t f = 0; f < ARRAY_SIZE(families); f++) {
			const struct set *addresses = own_addresses(c, zone, families[f]);
			struct rule *r = rule_add(chain);

			match_set(r, addresses->key, addresses);
			then_jump(r, compile_own_rules(c, zone, HOOK_DNAT));
		}
	}
}

/* Otherwise the server would answer its neighbour directly, from the wrong address. */
void compile_hairpin_returns(struct compiler *c, struct chain *base)
{
	const struct host_address *addresses = c->options->addresses;
	struct dict done = { 0 };
	struct chain *returns;
	struct rule *r;

	if (!model_forwards_ports(c->model))
		return;
	returns = chain_new(c->ruleset, "%s/hairpin", base->name);
	returns->origin.note = "the masquerade of a forwarded port that turns back";
	compile_floating_hairpins(c, returns);
	for (size_t i = 0; i < c->options->address_count; i++) {
		if (dict_get(&done, addresses[i].interface))
			continue;
		dict_add(&done, addresses[i].interface, returns);
		r = rule_add(returns);
		match_interface(r, SIDE_SOURCE, addresses[i].interface);
		match_interface(r, SIDE_DESTINATION, addresses[i].interface);
		then_masquerade(r);
	}
	dict_clear(&done);
	r = rule_add(base);
	match_any_bit(r, FIELD_CT_STATUS, IPS_DST_NAT);
	then_jump(r, returns);
}
