// SPDX-License-Identifier: GPL-2.0
#include "ruleset/dnat.h"

#include "ruleset/forward_helpers.h"
#include "ruleset/rule.h"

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
	struct chain *helped = compile_forward_helpers(scope, forward, rule->family);
	struct chain *shift;

	if (helped) {
		int family = rule->family;

		helped->origin = rule->origin;
		then_jump(rule, helped);
		rule = rule_add(helped);
		match_family(rule, family);
		match_ports(rule, SIDE_DESTINATION, from);
	}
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
