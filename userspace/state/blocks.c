// SPDX-License-Identifier: GPL-2.0
#include "state/blocks.h"

#include "base/json.h"

json_t *blocks_with(const json_t *blocks, json_t *block, struct error *error)
{
	json_t *next = json_copy((json_t *)blocks), *own;
	size_t at, addresses = 0;

	json_array_foreach(blocks, at, own)
		if (streq(json_text(own, "what"), json_text(block, "what")))
			break;
	if (at < json_array_size(blocks))
		json_array_set(next, at, block);
	else
		json_array_append(next, block);
	json_array_foreach(next, at, own)
		addresses += json_array_size(json_object_get(own, "addresses"));
	if (at <= BLOCKS_MAX && addresses <= BLOCKED_ADDRESSES_MAX)
		return next;
	fail_with(error, ERROR_INVALID,
		  "there would be over %d blocks, or over %d addresses in them; block a set",
		  BLOCKS_MAX, BLOCKED_ADDRESSES_MAX);
	json_decref(next);
	return NULL;
}

/* NULL if nothing is left of it. */
static json_t *less(json_t *block, const struct dict *freed)
{
	const json_t *addresses = json_object_get(block, "addresses");
	json_t *left = json_array(), *address, *smaller = NULL;
	size_t i;

	json_array_foreach(addresses, i, address)
		if (!json_is_string(address) || !dict_get(freed, json_string_value(address)))
			json_array_append(left, address);
	if (json_array_size(left) == json_array_size(addresses)) {
		smaller = json_incref(block);
	} else if (json_array_size(left)) {
		smaller = json_copy(block);
		json_object_set(smaller, "addresses", left);
		json_object_set_new(smaller, "partly", json_true());
	}
	json_decref(left);
	return smaller;
}

json_t *blocks_without(const json_t *blocks, const char *what, const json_t *addresses)
{
	json_t *next = json_array(), *value;
	struct dict freed = { 0 };
	size_t i;

	json_array_foreach(addresses, i, value)
		dict_add(&freed, json_string_value(value), value);
	json_array_foreach(blocks, i, value)
		if (!streq(json_text(value, "what"), what))
			json_array_append_new(next, less(value, &freed));
	dict_clear(&freed);
	return next;
}

static void add_addresses(const json_t *block, const struct model *model, struct address_list *list)
{
	const struct object *set = model_find(model, OBJECT_SET, json_text(block, "set"));
	const struct item *entry;

	address_list_add_json(list, json_object_get(block, "addresses"));
	if (set)
		object_for_each(entry, set, ITEM_ENTRY)
			address_list_add(list, &entry->value.prefix);
}

void block_addresses(const json_t *block, const struct model *model, struct address_list *addresses)
{
	add_addresses(block, model, addresses);
	address_list_sort(addresses);
}

/* A change either adds or replaces one block, or takes some away. */
void blocks_find_new(const json_t *before, const json_t *after, const struct model *model,
		     struct address_list *addresses)
{
	const json_t *block;
	size_t i;

	if (json_array_size(after) < json_array_size(before))
		return;
	json_array_foreach(after, i, block)
		if (block != json_array_get(before, i) && !json_flag(block, "partly"))
			block_addresses(block, model, addresses);
}

void blocks_find_gained(const json_t *blocks, const struct model *before, const struct model *after,
			struct address_list *addresses)
{
	const json_t *block;
	size_t i;

	json_array_foreach(blocks, i, block) {
		const struct object *old = model_find(before, OBJECT_SET, json_text(block, "set"));
		const struct object *set = model_find(after, OBJECT_SET, json_text(block, "set"));
		const struct item *entry;

		if (!set || set == old)
			continue;
		object_for_each(entry, set, ITEM_ENTRY)
			if (!old || !dict_get(&old->items, entry->key))
				address_list_add(addresses, &entry->value.prefix);
	}
	address_list_sort(addresses);
}

const json_t *block_of(const json_t *blocks, const struct model *model,
		       const struct prefix *address, bool all)
{
	const json_t *block;
	size_t i;

	json_array_foreach(blocks, i, block) {
		struct address_list list = { 0 };
		bool found;

		if (all && !json_flag(block, "all"))
			continue;
		block_addresses(block, model, &list);
		found = address_list_has(&list, address);
		address_list_clear(&list);
		if (found)
			return block;
	}
	return NULL;
}

int check_blocked_sets(const json_t *blocks, const struct model *before, const struct model *after,
		       struct error *error)
{
	const json_t *block;
	size_t i;

	json_array_foreach(blocks, i, block) {
		const char *name = json_text(block, "set");
		const struct object *set = model_find(after, OBJECT_SET, name);

		if (model_find(before, OBJECT_SET, name) &&
		    (!set || object_has_any(set, ITEM_NAME)))
			return fail_with(
				error, ERROR_CONFLICT,
				"set %s is blocked, so it must stay, and have no DNS names; "
				"first run: gwctl unblock set:%s",
				name, name);
	}
	return 0;
}
