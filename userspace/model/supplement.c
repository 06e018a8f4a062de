// SPDX-License-Identifier: GPL-2.0
#include "model/supplement.h"

#include "base/json.h"
#include "model/address_syntax.h"

struct supplement supplement_new(void)
{
	return (struct supplement){ .hosts = json_object(), .grants = json_array() };
}

struct supplement supplement_copy(const struct supplement *supplement)
{
	struct supplement copy = { .hosts = json_incref(supplement->hosts),
				   .grants = json_incref(supplement->grants) };

	return copy;
}

void supplement_clear(struct supplement *supplement)
{
	json_decref(supplement->hosts);
	json_decref(supplement->grants);
	*supplement = (struct supplement){ 0 };
}

bool supplement_equal(const struct supplement *a, const struct supplement *b)
{
	return json_equal(a->hosts, b->hosts) && json_equal(a->grants, b->grants);
}

static void add_addresses(struct object *object, enum item_id id, const json_t *addresses)
{
	int family = object_number(object, ITEM_FAMILY);
	struct error error = { 0 };
	const json_t *address;
	size_t i;

	json_array_foreach(addresses, i, address) {
		const char *text = json_string_value(address);
		struct item *item;

		if (!text || object_find(object, id, text))
			continue;
		item = item_parse(id, text, "", 0, &error);
		if (item && !item_is_host_list(item) &&
		    (!family || family == item->value.prefix.family))
			object_add(object, item);
		item_release(item);
	}
}

/* A policy keeps the list itself, or it would apply to all if there were no address. */
static void resolve_host_lists(struct model *model, struct object *object, const json_t *hosts)
{
	const struct item *item;

	object_hold(object);
	dict_for_each(item, &object->items) {
		struct object *edited;

		if (!item_is_host_list(item))
			continue;
		edited = model_edit(model, object->kind, object->name);
		add_addresses(edited, item->id, json_object_get(hosts, item->text));
		if (object->kind != OBJECT_POLICY)
			object_remove(edited, item);
	}
	object_release(object);
}

void model_supplement(struct model *model, const struct supplement *supplement)
{
	const json_t *grant;
	size_t i;

	for (i = 0; i < model->count; i++)
		resolve_host_lists(model, model->objects[i], supplement->hosts);
	json_array_foreach(supplement->grants, i, grant)
		if (model_find(model, OBJECT_SET, json_text(grant, "set")))
			add_addresses(model_edit(model, OBJECT_SET, json_text(grant, "set")),
				      ITEM_ENTRY, json_object_get(grant, "nodes"));
}

void address_list_add_json(struct address_list *list, const json_t *addresses)
{
	const json_t *address;
	size_t i;

	json_array_foreach(addresses, i, address) {
		struct parsed parsed = { 0 };

		if (json_is_string(address) && parse_prefix(json_string_value(address), &parsed))
			address_list_add(list, &parsed.value.prefix);
	}
}

bool addresses_cover(const json_t *addresses, const struct prefix *address)
{
	struct address_list list = { 0 };
	bool found;

	address_list_add_json(&list, addresses);
	address_list_sort(&list);
	found = address_list_has(&list, address);
	address_list_clear(&list);
	return found;
}
