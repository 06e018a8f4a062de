// SPDX-License-Identifier: GPL-2.0
/* Ports, protocols and services. All the ports of one protocol cost one lookup. */
#include "ruleset/allow.h"

#include "ruleset/rule.h"

struct walk {
	const struct model *model;
	const struct object *top;
	const struct item *through;
	opening_fn *visit;
	void *context;
	struct dict services; /* those already visited, by name */
};

struct allowing {
	const struct scope *scope;
	struct set *ports[2][UINT8_MAX + 1]; /* by side and protocol */
};

static void walk_item(struct walk *walk, const struct object *object, const struct item *item)
{
	struct opening opening = { .owner = object, .item = item, .through = walk->through };
	const struct item *destination;

	if (!object_has_any(object, ITEM_DESTINATION))
		walk->visit(&opening, walk->context);
	object_for_each(destination, object, ITEM_DESTINATION) {
		opening.destination = &destination->value.prefix;
		walk->visit(&opening, walk->context);
	}
}

static void walk_object(struct walk *walk, const struct object *object)
{
	const struct item *item;

	dict_for_each(item, &object->items) {
		if (object == walk->top)
			walk->through = item;
		if (item->id == ITEM_SERVICE || item->id == ITEM_INCLUDE) {
			struct object *service =
				model_find(walk->model, OBJECT_SERVICE, item->text);

			if (dict_get(&walk->services, service->name))
				continue;
			dict_add(&walk->services, service->name, service);
			walk_object(walk, service);
		} else if (item->id == ITEM_PORT || item->id == ITEM_SOURCE_PORT ||
			   item->id == ITEM_PROTOCOL || item_is_helper(item)) {
			walk_item(walk, object, item);
		}
	}
}

void visit_openings(const struct model *model, const struct object *object, opening_fn *visit,
		    void *context)
{
	struct walk walk = { .model = model, .top = object, .visit = visit, .context = context };

	walk_object(&walk, object);
	dict_clear(&walk.services);
}

static enum side side_of(const struct item *item)
{
	return item->id == ITEM_SOURCE_PORT ? SIDE_SOURCE : SIDE_DESTINATION;
}

void match_opening(struct rule *rule, const struct opening *opening)
{
	const struct item *item = opening->item;

	if (opening->destination)
		match_prefix(rule, SIDE_DESTINATION, opening->destination);
	if (item->id == ITEM_PROTOCOL)
		match_protocol(rule, item->value.number);
	else
		match_ports(rule, side_of(item), &item->value.ports);
}

/* A helper serves its usual port, unless the service has moved to others. */
static void visit_service_ports(const struct helper *helper, const struct object *service,
				helped_fn *visit, void *context)
{
	const struct port_range usual = { helper->protocol, helper->port, helper->port };
	bool moved = false, stayed = false;
	const struct item *item;

	object_for_each(item, service, ITEM_PORT) {
		const struct port_range *ports = &item->value.ports;

		moved |= ports->protocol == usual.protocol;
		stayed |= ports->protocol == usual.protocol && ports->first <= usual.first &&
			  ports->last >= usual.last;
	}
	if (stayed || !moved) {
		visit(helper, &usual, context);
		return;
	}
	object_for_each(item, service, ITEM_PORT)
		if (item->value.ports.protocol == usual.protocol)
			visit(helper, &item->value.ports, context);
}

void visit_helped_ports(const struct compiler *c, const struct opening *opening, helped_fn *visit,
			void *context)
{
	for (size_t i = 0; i < HELPER_COUNT; i++)
		if (streq(helpers[i].name, opening->item->text) &&
		    !(c->options->missing_helpers & BIT(i)))
			visit_service_ports(&helpers[i], opening->owner, visit, context);
}

struct help_rules {
	const struct scope *scope;
	const struct rule *part;
	int order;
};

static void help_ports(const struct helper *helper, const struct port_range *ports, void *context)
{
	const struct help_rules *h = context;
	struct rule *r = rule_add_matching(h->scope->chain, h->order, h->part);

	if (helper->family)
		match_family(r, helper->family);
	match_ports(r, SIDE_DESTINATION, ports);
	then_help(r, h->scope->compiler->ruleset, helper);
}

void compile_helper(const struct scope *scope, const struct rule *part, int order,
		    const struct opening *opening)
{
	visit_helped_ports(scope->compiler, opening, help_ports,
			   &(struct help_rules){ scope, part, order });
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

static void allow(const struct opening *opening, void *context)
{
	struct allowing *a = context;
	struct rule *r;

	if (item_is_helper(opening->item)) {
		compile_helper(a->scope, &(struct rule){ 0 }, STAGE_DENY, opening);
	} else if (opening->item->id != ITEM_PROTOCOL && !opening->destination) {
		allow_in_set(a, opening->item);
	} else {
		r = rule_add_ordered(a->scope->chain, STAGE_ALLOW);
		match_opening(r, opening);
		then_accept(r);
	}
}

void compile_allowed(const struct scope *scope)
{
	struct allowing a = { .scope = scope };

	if (!scope_filters(scope))
		return;
	visit_openings(scope->compiler->model, scope->object, allow, &a);
	for (size_t side = 0; side < ARRAY_SIZE(a.ports); side++)
		for (size_t protocol = 0; protocol <= UINT8_MAX; protocol++)
			if (a.ports[side][protocol])
				set_normalise(a.ports[side][protocol]);
}

struct search {
	const struct packet *packet;
	const struct item *found;
};

static void try_opening(const struct opening *opening, void *context)
{
	struct search *search = context;
	struct rule rule = { 0 };

	if (search->found || item_is_helper(opening->item))
		return;
	match_opening(&rule, opening);
	if (rule_matches(&rule, search->packet))
		search->found = opening->through;
	free(rule.steps);
}

const struct item *opening_for(const struct model *model, const struct object *object,
			       const struct packet *packet)
{
	struct search search = { .packet = packet };

	visit_openings(model, object, try_opening, &search);
	return search.found;
}
