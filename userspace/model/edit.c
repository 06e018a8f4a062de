// SPDX-License-Identifier: GPL-2.0
#include "model/edit.h"

#include "net/route.h"

static void remove_item(struct model *model, const struct object *object, const struct item *item)
{
	if (dict_get(&object->items, item->key) && object_has(object, item))
		object_remove(model_edit(model, object->kind, object->name), item);
}

/* Deleting the default route, only to add it again with a watch, could cut the administrator off. */
static void remove_namesakes(struct object *routes, const struct item *added)
{
	const struct route wanted = route_at_health(added->value.detail, ROUTE_UP);
	struct object *old = object_copy(routes);
	const struct item *item;

	object_for_each(item, old, ITEM_ROUTE) {
		const struct route route = route_at_health(item->value.detail, ROUTE_UP);

		if (!streq(item->text, added->text) && route_matches(&route, &wanted) &&
		    route_matches(&wanted, &route))
			object_remove(routes, item);
	}
	object_release(old);
}

void model_add_items(struct model *model, const struct object *wanted)
{
	const struct object *existing = model_find(model, wanted->kind, wanted->name), *zone;
	struct object *object;
	struct item *item;

	if (existing && object_contains(existing, wanted))
		return;
	object = model_edit(model, wanted->kind, wanted->name);
	object_for_each(item, wanted, ITEM_ROUTE)
		remove_namesakes(object, item);
	dict_for_each(item, &wanted->items)
		object_add(object, item);
	object_for_each(item, wanted, ITEM_INTERFACE)
		model_for_each(zone, model, OBJECT_ZONE)
			if (zone != object)
				remove_item(model, zone, item);
}

/* As with "ip route del", a route need not be spelt out in full. */
static void remove_routes(struct model *model, const struct route *pattern)
{
	struct object *routes = object_hold(model_find(model, OBJECT_ROUTES, ""));
	const struct item *item;

	object_for_each(item, routes, ITEM_ROUTE)
		if (route_matches(item->value.detail, pattern))
			remove_item(model, routes, item);
	object_release(routes);
}

static bool is_ports(const struct item *item)
{
	return item->id == ITEM_PORT || item->id == ITEM_SOURCE_PORT;
}

static void add_ports(struct object *object, enum item_id id, uint8_t protocol, int first, int last)
{
	char text[32];

	snprintf(text, sizeof(text), "%d-%d/%s", first, last, protocol_name(protocol));
	if (first <= last)
		object_add_list(object, id, text, 0, &(struct error){ 0 });
}

void object_add_joining_ports(struct object *object, const struct item *added)
{
	struct port_range joined = added->value.ports;
	struct object *old = object_copy(object);
	const struct item *item;

	object_for_each(item, old, added->id) {
		const struct port_range *ports = &item->value.ports;

		if (!ports_overlap(ports, &added->value.ports))
			continue;
		joined.first = ports->first < joined.first ? ports->first : joined.first;
		joined.last = ports->last > joined.last ? ports->last : joined.last;
		object_remove(object, item);
	}
	object_release(old);
	add_ports(object, added->id, joined.protocol, joined.first, joined.last);
}

/* Ports close even if they were opened as part of a range, whose rest stays. */
static void remove_ports(struct model *model, const struct object *wanted, const struct item *cut)
{
	struct object *old = object_hold(model_find(model, wanted->kind, wanted->name)), *object;
	const struct port_range *hole = &cut->value.ports;
	const struct item *item;

	object_for_each(item, old, cut->id) {
		const struct port_range *ports = &item->value.ports;

		if (!ports_overlap(ports, hole))
			continue;
		object = model_edit(model, old->kind, old->name);
		object_remove(object, item);
		add_ports(object, cut->id, ports->protocol, ports->first, hole->first - 1);
		add_ports(object, cut->id, ports->protocol, hole->last + 1, ports->last);
	}
	object_release(old);
}

static bool ports_covered(const struct object *object, const struct item *wanted)
{
	const struct port_range *ports = &wanted->value.ports;
	const struct item *item;

	object_for_each(item, object, wanted->id)
		if (ports_overlap(&item->value.ports, ports) &&
		    item->value.ports.first <= ports->first &&
		    item->value.ports.last >= ports->last)
			return true;
	return false;
}

bool object_has_items(const struct object *object, const struct object *wanted)
{
	const struct item *item;

	dict_for_each(item, &wanted->items)
		if (!object_has(object, item) && !(is_ports(item) && ports_covered(object, item)))
			return false;
	return true;
}

void model_remove_items(struct model *model, const struct object *wanted)
{
	const struct item *item;

	if (!model_find(model, wanted->kind, wanted->name))
		return;
	dict_for_each(item, &wanted->items) {
		if (item->id == ITEM_ROUTE)
			remove_routes(model, item->value.detail);
		else if (is_ports(item) &&
			 !object_has(model_find(model, wanted->kind, wanted->name), item))
			remove_ports(model, wanted, item);
		else
			remove_item(model, model_find(model, wanted->kind, wanted->name), item);
	}
}

static bool refers_to(const struct item *item, const struct object *object)
{
	struct reference references[REFERENCES_MAX];

	for (size_t i = item_references(item, references); i--;)
		if (references[i].kind == object->kind && streq(references[i].name, object->name))
			return true;
	return false;
}

static int check_unused(const struct model *model, const struct object *wanted, struct error *error)
{
	for (size_t i = 0; i < model->count; i++) {
		const struct object *user = model->objects[i];
		const struct item *item;

		dict_for_each(item, &user->items)
			if (refers_to(item, wanted))
				return fail_with(error, ERROR_CONFLICT,
						 "%s is in use: %s has %s %s; change that first",
						 wanted->title, user->title, item_kind(item)->name,
						 item->text);
	}
	return 0;
}

int model_delete_object(struct model *model, const struct model *stock, const struct object *wanted,
			struct error *error)
{
	struct object *shipped = model_find(stock, wanted->kind, wanted->name);

	if (shipped && !object_classes[wanted->kind].stock_is_deletable) {
		model_put(model, shipped);
		return 0;
	}
	if (check_unused(model, wanted, error))
		return -1;
	model_delete(model, wanted->kind, wanted->name);
	return 0;
}
