// SPDX-License-Identifier: GPL-2.0
/*
 * A forwarded port gets its helper before it is translated. Given one afterwards, many kernels have
 * no room for its sequence adjustments: they log a warning, and the connection breaks.
 */
#include "ruleset/forward_helpers.h"

#include <sys/param.h>

#include "model/zone.h"
#include "ruleset/allow.h"
#include "ruleset/rule.h"

static void note_ports(const struct helper *helper, const struct port_range *ports, void *context)
{
	struct helped_ports *helped = context;

	helped->all = must(reallocarray(helped->all, helped->count + 1, sizeof(*helped->all)));
	helped->all[helped->count++] = (struct helped_port){ helper, *ports };
}

static void note_opening(const struct opening *opening, void *context)
{
	struct compiler *c = context;

	if (item_is_helper(opening->item))
		visit_helped_ports(c, opening, note_ports, &c->helped);
}

static bool is_from(const struct object *policy, const struct object *zone)
{
	return object_find(policy, ITEM_FROM, zone->name) ||
	       object_find(policy, ITEM_FROM, ZONE_ANY);
}

/* Those of its own services, and of the policies or zones that judge the same senders. */
static void find_helped_ports(struct compiler *c, const struct object *owner)
{
	const bool is_zone = owner->kind == OBJECT_ZONE;
	const struct object *other;

	if (c->helped.owner == owner)
		return;
	c->helped.owner = owner;
	c->helped.count = 0;
	visit_openings(c->model, owner, note_opening, c);
	model_for_each(other, c->model, is_zone ? OBJECT_POLICY : OBJECT_ZONE)
		if (object_has_any(other, ITEM_SERVICE) &&
		    (is_zone ? is_from(other, owner) : is_from(owner, other)))
			visit_openings(c->model, other, note_opening, c);
}

/* Empty if first is above last. */
static struct port_range overlap(struct port_range a, struct port_range b)
{
	return (struct port_range){ a.protocol, MAX(a.first, b.first), MIN(a.last, b.last) };
}

/* The ports that a client asks for, if it or its server uses one of @served. */
static struct port_range asked_ports(const struct port_forward *forward, struct port_range served)
{
	struct port_range asked = overlap(forward->ports, served);
	struct port_range reached = overlap(forward->to_ports, served);
	int shift = forward->ports.first - forward->to_ports.first;

	if (asked.first <= asked.last || reached.first > reached.last)
		return asked;
	if (!port_forward_shifts(forward))
		return forward->ports;
	return (struct port_range){ asked.protocol, reached.first + shift, reached.last + shift };
}

struct chain *compile_forward_helpers(const struct scope *scope, const struct port_forward *forward,
				      int family)
{
	struct compiler *c = scope->compiler;
	struct chain *chain = NULL;

	find_helped_ports(c, scope->object);
	for (size_t i = 0; i < c->helped.count; i++) {
		const struct helped_port *helped = &c->helped.all[i];
		struct port_range asked = asked_ports(forward, helped->ports);
		struct rule *r;

		if (helped->ports.protocol != asked.protocol || asked.first > asked.last ||
		    (helped->helper->family && helped->helper->family != family))
			continue;
		if (!chain)
			chain = chain_new(c->ruleset, "%s/help%u", scope->chain->name, ++c->shifts);
		r = rule_add(chain);
		match_family(r, family);
		match_ports(r, SIDE_DESTINATION, &asked);
		then_help(r, c->ruleset, helped->helper);
	}
	return chain;
}
