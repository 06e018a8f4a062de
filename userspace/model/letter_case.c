// SPDX-License-Identifier: GPL-2.0
/* The only name that differs from a missing one in letter case alone, or NULL. */
#include "model/letter_case.h"

static const char *respelled(const struct model *model, const struct object *user,
			     enum object_kind kind, const char *name)
{
	static const char *const symbolic[] = { ZONE_ANY, ZONE_HOST };
	const struct object *object;
	const char *found = NULL;
	int count = 0;

	if (model_find(model, kind, name))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(symbolic); i++)
		if (user->kind == OBJECT_POLICY && kind == OBJECT_ZONE &&
		    !strcasecmp(name, symbolic[i]) && !count++)
			found = symbolic[i];
	if (count && streq(found, name))
		return NULL;
	model_for_each(object, model, kind)
		if (!strcasecmp(name, object->name) && !count++)
			found = object->name;
	return count == 1 ? found : NULL;
}

/* The item's text with its references as their objects spell them, or NULL if it is so. */
static char *respelled_text(const struct model *model, const struct object *user,
			    const struct item *item)
{
	struct reference references[REFERENCES_MAX];
	size_t count = item_references(item, references);
	char *text = NULL;

	for (size_t i = 0; i < count; i++) {
		const struct reference *wrong = &references[i];
		const char *right = respelled(model, user, wrong->kind, wrong->name);
		char quoted[NAME_LENGTH_MAX + 16], *end;

		if (!right)
			continue;
		if (!text)
			text = xstrdup(item->text);
		/* A rich rule quotes the name. Any other text ends with it, as in "set:NAME". */
		snprintf(quoted, sizeof(quoted), "%s=\"%s\"",
			 wrong->kind == OBJECT_SET ? "ipset" : "name", wrong->name);
		end = strstr(text, quoted);
		if (end)
			end += strlen(quoted) - 1;
		else if (!item_kind(item)->verbatim)
			end = strchr(text, '\0');
		for (size_t left = strlen(right); end && left;)
			*--end = right[--left];
	}
	return text;
}

static bool has_misspelling(const struct object *object, const struct model *model)
{
	const struct item *item;

	dict_for_each(item, &object->items) {
		char *text = respelled_text(model, object, item);
		bool found = text;

		free(text);
		if (found)
			return true;
	}
	return false;
}

void mend_letter_case(struct object *object, const struct model *model)
{
	struct object *written;
	struct item *item;

	if (!has_misspelling(object, model))
		return;
	written = object_copy(object);
	/* All are taken out and put back, so that their order stays. */
	dict_for_each(item, &written->items)
		object_remove(object, item);
	dict_for_each(item, &written->items) {
		char *text = respelled_text(model, object, item);

		if (text)
			object_add_list(object, item->id, text, item->line, &(struct error){ 0 });
		else
			object_add(object, item);
		free(text);
	}
	object_release(written);
}
