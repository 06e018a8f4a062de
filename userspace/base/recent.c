// SPDX-License-Identifier: GPL-2.0
#include "base/recent.h"

static void grow_old(struct recent *recent)
{
	char *text;

	dict_for_each(text, &recent->old)
		free(text);
	dict_free_keys(&recent->old);
	recent->old = recent->young;
	recent->young = (struct dict){ 0 };
}

void recent_put(struct recent *recent, const char *key, const char *text)
{
	struct dict_entry *entry = dict_find(&recent->young, key);

	if (entry) {
		free(entry->value);
		entry->value = xstrdup(text);
		return;
	}
	if (recent->young.count >= recent->size)
		grow_old(recent);
	dict_add_copy(&recent->young, key, xstrdup(text));
}

const char *recent_get(const struct recent *recent, const char *key)
{
	const char *text = dict_get(&recent->young, key);

	return text ? text : dict_get(&recent->old, key);
}

void recent_clear(struct recent *recent)
{
	grow_old(recent);
	grow_old(recent);
}
