// SPDX-License-Identifier: GPL-2.0
#include "state/discards.h"

#include "base/warnings.h"
#include "model/difference.h"

/* Of one object. A set may lose a million entries. */
#define LISTED_MAX 20

struct listing {
	const struct model *before, *after;
	json_t *warnings;
	const struct object *object; /* the one that .text is about */
	char *text;
	size_t count;
};

static void finish_object(struct listing *l)
{
	if (l->count > LISTED_MAX)
		warnings_add(l->warnings, "%s, and %zu more", l->text, l->count - LISTED_MAX);
	else if (l->count)
		warnings_add(l->warnings, "%s", l->text);
	free(l->text);
	l->text = NULL;
	l->count = 0;
}

static char *in_words(const struct listing *l, const struct difference *difference)
{
	const struct item *item = difference->after ? difference->after : difference->before;
	const struct object *object = difference->object;

	if (streq(difference->key, KEY_ORDER))
		return xstrdup("the order of its rules");
	if (!item)
		return xstrdup(model_find(l->before, object->kind, object->name) ? "its existence" :
										   "its absence");
	return xasprintf("%s%s%s%s", difference->after ? "" : "the absence of ",
			 item_kind(item)->name, *item->text ? " " : "", item->text);
}

static void list_if_lost(const struct difference *difference, void *context)
{
	struct listing *l = context;
	char *words, *text;

	if (!differ_at(l->before, l->after, difference))
		return;
	if (difference->object != l->object)
		finish_object(l);
	l->object = difference->object;
	if (++l->count > LISTED_MAX)
		return;
	words = in_words(l, difference);
	text = l->text ? xasprintf("%s, %s", l->text, words) :
			 xasprintf("this discards what was not saved of %s: %s", l->object->title,
				   words);
	free(words);
	free(l->text);
	l->text = text;
}

void warn_of_discards(const struct configuration *old, const struct model *running,
		      json_t *warnings)
{
	struct listing listing = { old->running, running, warnings, NULL, NULL, 0 };

	for_each_difference(old->saved, old->running, list_if_lost, &listing);
	finish_object(&listing);
}
