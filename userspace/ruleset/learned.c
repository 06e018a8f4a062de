// SPDX-License-Identifier: GPL-2.0
#include "ruleset/learned.h"

struct learned_entry *learned_first(const struct learned *learned, const struct prefix *address)
{
	char text[ADDRESS_TEXT_MAX];

	return dict_get(&learned->by_address, prefix_text(address, text));
}

struct learned_entry *learned_find(const struct learned *learned, const struct prefix *address,
				   const char *pattern)
{
	struct learned_entry *entry = learned_first(learned, address);

	while (entry && !streq(entry->pattern, pattern))
		entry = entry->next;
	return entry;
}

static void link_entry(struct learned *learned, struct learned_entry *entry)
{
	char text[ADDRESS_TEXT_MAX];
	struct dict_entry *first =
		dict_find(&learned->by_address, prefix_text(&entry->address, text));

	entry->next = first ? first->value : NULL;
	if (first)
		first->value = entry;
	else
		dict_add_copy(&learned->by_address, text, entry);
	learned->count++;
}

struct learned_entry *learned_add(struct learned *learned, const struct prefix *address,
				  const char *pattern)
{
	struct learned_entry *entry = xzalloc(sizeof(*entry) + strlen(pattern) + 1);

	entry->address = *address;
	memcpy(entry->pattern, pattern, strlen(pattern));
	link_entry(learned, entry);
	return entry;
}

void learned_sweep(struct learned *learned, bool (*keep)(struct learned_entry *, void *),
		   void *context)
{
	struct dict *dict = &learned->by_address;

	for (uint32_t i = 0; i < dict->used; i++) {
		struct learned_entry *first = dict->entries[i].value, **link = &first, *entry;
		char *key = (char *)dict->entries[i].key;

		while ((entry = *link)) {
			if (keep && keep(entry, context)) {
				link = &entry->next;
				continue;
			}
			*link = entry->next;
			learned->count--;
			free(entry);
		}
		if (first) {
			dict->entries[i].value = first;
		} else if (key) {
			dict_remove(dict, &dict->entries[i]);
			free(key);
		}
	}
}

void learned_clear(struct learned *learned)
{
	learned_sweep(learned, NULL, NULL);
	dict_clear(&learned->by_address);
}

const struct learned_entry *learned_in_set(const struct learned *learned, const struct object *set,
					   const struct prefix *address, bool or_lapsed)
{
	const struct learned_entry *entry = learned ? learned_first(learned, address) : NULL;

	while (entry &&
	       ((entry->lapsed && !or_lapsed) || !object_find(set, ITEM_NAME, entry->pattern)))
		entry = entry->next;
	return entry;
}
