// SPDX-License-Identifier: GPL-2.0
/* Ports, protocols and services. All the ports of one protocol cost one lookup. */
#include "ruleset/compiler.h"

struct allowing {
	const struct scope *scope;
	struct set *ports[2][UINT8_MAX + 1]; /* by side and protocol */
	struct dict services; /* those already allowed, by name */
};

static enum side side_of(const struct item *item)
{
	return item->id == ITEM_SOURCE_PORT ? SIDE_SOURCE : SIDE_DESTINATION;
}

static void allow_in_set(struct allowing *a, const struct item *item)
{
	const struct port_range *ports = &item->value.ports;
	struct set **set = &a->ports[side_of(item)][ports->protocol];
	struct element element = ports_element(ports);

	if (!*set) {
		struct rule *r = rule_add_ordered(a->scope->chain, STAGE_ALLOW);

		*set = set_new(a->scope->compiler->ruleset,
			       side_of(item) == SIDE_SOURCE ? FIELD_SPORT : FIELD_DPORT,
			       SET_INTERVALS, "%s/%s%s", a->scope->chain->name,
			       item_kind(item)->name, strchr(item->text, '/'));
		match_protocol(r, ports->protocol);
		match_set(r, (*set)->key, *set);
		then_accept(r);
	}
	set_add(*set, &element);
}

static void allow_in_rule(struct allowing *a, const struct item *item,
			  const struct prefix *destination)
{
	struct rule *r = rule_add_ordered(a->scope->chain, STAGE_ALLOW);

	if (destination)
		match_prefix(r, SIDE_DESTINATION, destination);
	if (item->id == ITEM_PROTOCOL)
		match_protocol(r, item->value.number);
	else
		match_ports(r, side_of(item), &item->value.ports);
	then_accept(r);
}

static void allow_object(struct allowing *a, const struct object *object)
{
	bool anywhere = !object_has_any(object, ITEM_DESTINATION);
	const struct item *item, *destination;

	dict_for_each(item, &object->items) {
		bool ports = item->id == ITEM_PORT || item->id == ITEM_SOURCE_PORT;

		if (item->id == ITEM_SERVICE || item->id == ITEM_INCLUDE) {
			struct object *service =
				model_find(a->scope->compiler->model, OBJECT_SERVICE, item->text);

			if (dict_get(&a->services, service->name))
				continue;
			dict_add(&a->services, service->name, service);
			allow_object(a, service);
		} else if (ports && anywhere) {
			allow_in_set(a, item);
		} else if (item->id == ITEM_PROTOCOL && anywhere) {
			allow_in_rule(a, item, NULL);
		} else if (ports || item->id == ITEM_PROTOCOL) {
			object_for_each(destination, object, ITEM_DESTINATION)
				allow_in_rule(a, item, &destination->value.prefix);
		}
	}
}

void compile_allowed(const struct scope *scope)
{
	struct allowing a = { .scope = scope };

	if (!scope_filters(scope))
		return;
	allow_object(&a, scope->object);
	for (size_t side = 0; side < ARRAY_SIZE(a.ports); side++)
		for (size_t protocol = 0; protocol <= UINT8_MAX; protocol++)
			if (a.ports[side][protocol])
				set_normalise(a.ports[side][protocol]);
	dict_clear(&a.services);
}
