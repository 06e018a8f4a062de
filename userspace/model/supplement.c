// SPDX-License-Identifier: GPL-2.0
#include "model/supplement.h"

#include "base/json.h"
#include "model/address_syntax.h"

struct supplement supplement_new(void)
{
	return (struct supplement){ .hosts = json_object(),
				    .grants = json_array(),
				    .blocks = json_array() };
}

static void feed_free(struct feed *feed)
{
	object_release(feed->entries);
	free(feed->path);
	free(feed->failure);
	free(feed);
}

void supplement_put_feed(struct supplement *supplement, const struct feed *feed)
{
	struct dict_entry *old = dict_find(&supplement->feeds, feed->path);
	struct feed *copy = xzalloc(sizeof(*copy));

	*copy = (struct feed){ xstrdup(feed->path), object_hold(feed->entries),
			       feed->failure ? xstrdup(feed->failure) : NULL, feed->modified };
	if (old) {
		feed_free(old->value);
		dict_remove(&supplement->feeds, old);
	}
	dict_add(&supplement->feeds, copy->path, copy);
}

void supplement_drop_feeds(struct supplement *supplement)
{
	struct feed *feed;

	dict_for_each(feed, &supplement->feeds)
		feed_free(feed);
	dict_clear(&supplement->feeds);
}

struct supplement supplement_copy(const struct supplement *supplement)
{
	struct supplement copy = { .hosts = json_incref(supplement->hosts),
				   .grants = json_incref(supplement->grants),
				   .blocks = json_incref(supplement->blocks) };
	const struct feed *feed;

	dict_for_each(feed, &supplement->feeds)
		supplement_put_feed(&copy, feed);
	return copy;
}

void supplement_clear(struct supplement *supplement)
{
	json_decref(supplement->hosts);
	json_decref(supplement->grants);
	json_decref(supplement->blocks);
	supplement_drop_feeds(supplement);
	*supplement = (struct supplement){ 0 };
}

bool supplement_equal(const struct supplement *a, const struct supplement *b)
{
	const struct feed *feed, *other;

	dict_for_each(feed, &a->feeds)
		if (!(other = dict_get(&b->feeds, feed->path)) || other->entries != feed->entries)
			return false;
	return a->feeds.count == b->feeds.count && json_equal(a->hosts, b->hosts) &&
	       json_equal(a->grants, b->grants) && json_equal(a->blocks, b->blocks);
}

static void add_feed(struct model *model, const struct object *set, const struct dict *feeds)
{
	const char *path = object_text(set, ITEM_FILE);
	const struct feed *feed = path ? dict_get(feeds, path) : NULL;
	int family = object_number(set, ITEM_FAMILY);
	struct object *edited;
	struct item *item;

	if (!feed)
		return;
	edited = model_edit(model, OBJECT_SET, set->name);
	dict_for_each(item, &feed->entries->items)
		if (!family || family == item->value.prefix.family)
			object_add(edited, item);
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
	const struct object *set;
	const json_t *grant;
	size_t i;

	for (i = 0; i < model->count; i++)
		resolve_host_lists(model, model->objects[i], supplement->hosts);
	model_for_each(set, model, OBJECT_SET)
		add_feed(model, set, &supplement->feeds);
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
