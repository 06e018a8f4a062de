// SPDX-License-Identifier: GPL-2.0
#include "base/dict.h"

#include "base/util.h"

static uint32_t first_slot(const struct dict *dict, const char *key)
{
	uint64_t hash = hash_bytes(key, strlen(key));

	return (hash ^ (hash >> 32)) & (dict->slot_count - 1);
}

static uint32_t next_slot(const struct dict *dict, uint32_t slot)
{
	return (slot + 1) & (dict->slot_count - 1);
}

struct dict_entry *dict_find(const struct dict *dict, const char *key)
{
	if (!dict->count)
		return NULL;
	for (uint32_t i = first_slot(dict, key); dict->slots[i]; i = next_slot(dict, i)) {
		struct dict_entry *entry = &dict->entries[dict->slots[i] - 1];

		if (entry->key && streq(entry->key, key))
			return entry;
	}
	return NULL;
}

void *dict_get(const struct dict *dict, const char *key)
{
	const struct dict_entry *entry = dict_find(dict, key);

	return entry ? entry->value : NULL;
}

static void append(struct dict *dict, struct dict_entry entry)
{
	uint32_t slot = first_slot(dict, entry.key);

	while (dict->slots[slot])
		slot = next_slot(dict, slot);
	dict->entries[dict->used++] = entry;
	dict->slots[slot] = dict->used;
	dict->count++;
}

static void grow(struct dict *dict)
{
	struct dict grown = { .slot_count = 8 };

	while (grown.slot_count < 4 * dict->count)
		grown.slot_count *= 2;
	grown.slots = xzalloc(grown.slot_count * sizeof(*grown.slots));
	grown.entries = xzalloc(grown.slot_count / 2 * sizeof(*grown.entries));
	for (uint32_t i = 0; i < dict->used; i++)
		if (dict->entries[i].key)
			append(&grown, dict->entries[i]);
	free(dict->entries);
	free(dict->slots);
	dict->entries = grown.entries;
	dict->slots = grown.slots;
	dict->slot_count = grown.slot_count;
	dict->used = grown.used;
}

void dict_add(struct dict *dict, const char *key, void *value)
{
	if (dict->used == dict->slot_count / 2)
		grow(dict);
	append(dict, (struct dict_entry){ key, value });
}

void dict_add_copy(struct dict *dict, const char *key, const void *value)
{
	dict_add(dict, xstrdup(key), (void *)value);
}

void dict_free_keys(struct dict *dict)
{
	for (uint32_t i = 0; i < dict->used; i++)
		free((char *)dict->entries[i].key);
	dict_clear(dict);
}

void dict_remove(struct dict *dict, struct dict_entry *entry)
{
	*entry = (struct dict_entry){ 0 };
	dict->count--;
}

void dict_copy(struct dict *copy, const struct dict *dict)
{
	size_t slots = dict->slot_count * sizeof(*dict->slots);
	size_t entries = dict->slot_count / 2 * sizeof(*dict->entries);

	if (!dict->count)
		return;
	*copy = *dict;
	copy->slots = memcpy(xzalloc(slots), dict->slots, slots);
	copy->entries =
		memcpy(xzalloc(entries), dict->entries, dict->used * sizeof(*dict->entries));
}

void dict_clear(struct dict *dict)
{
	free(dict->entries);
	free(dict->slots);
	*dict = (struct dict){ 0 };
}
