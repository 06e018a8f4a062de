/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_BASE_DICT_H
#define GWNAT_BASE_DICT_H

#include "base/util.h"

struct dict_entry {
	const char *key; /* borrowed; NULL once removed */
	void *value;
};

/* A hash table from strings to pointers that keeps insertion order. All zeroes is empty. */
struct dict {
	struct dict_entry *entries;
	uint32_t *slots; /* 1 + an index into entries, or 0 */
	uint32_t used; /* entries, removed ones included */
	uint32_t count;
	uint32_t slot_count;
};

struct dict_entry *dict_find(const struct dict *dict, const char *key);
void *dict_get(const struct dict *dict, const char *key);
/* The key must be absent, and must outlive its entry. */
void dict_add(struct dict *dict, const char *key, void *value);
void dict_remove(struct dict *dict, struct dict_entry *entry);
/* For a dict that owns its keys: the first makes a copy of @key, and the second frees them. */
void dict_add_copy(struct dict *dict, const char *key, const void *value);
void dict_free_keys(struct dict *dict);
/* @copy must be empty. Keys and values are shared. */
void dict_copy(struct dict *copy, const struct dict *dict);
void dict_clear(struct dict *dict);

#define dict_for_each(variable, dict)                                                   \
	for (uint32_t variable##_at = 0; variable##_at < (dict)->used; variable##_at++) \
		if (((variable) = (dict)->entries[variable##_at].value))

#endif
