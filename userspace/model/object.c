// SPDX-License-Identifier: GPL-2.0
#include "model/object.h"

#include "base/text.h"

const struct object_class object_classes[OBJECT_KIND_COUNT] = {
	[OBJECT_SETTINGS] = { "settings", "settings", NULL, false },
	[OBJECT_ZONE] = { "zone", "zones", parse_zone_name, false },
	[OBJECT_POLICY] = { "policy", "policies", parse_name, true },
	[OBJECT_SERVICE] = { "service", "services", parse_name, false },
	[OBJECT_SET] = { "set", "sets", parse_name, false },
	[OBJECT_HA] = { "ha", "ha", NULL, false },
	[OBJECT_DIRECT] = { "direct", "direct", NULL, false },
	[OBJECT_ROUTES] = { "routes", "routes", NULL, false },
};

int object_kind_named(const char *name)
{
	for (int kind = 0; kind < OBJECT_KIND_COUNT; kind++)
		if (streq(object_classes[kind].name, name))
			return kind;
	return -1;
}

struct object *object_new(enum object_kind kind, const char *name)
{
	struct object *object = xzalloc(sizeof(*object));

	object->kind = kind;
	object->references = 1;
	object->title = xasprintf("%s%s%s", object_classes[kind].name, *name ? " " : "", name);
	object->name = strchr(object->title, '\0') - strlen(name);
	return object;
}

struct object *object_parse(enum object_kind kind, const char *name, unsigned int line,
			    struct error *error)
{
	const struct object_class *class = &object_classes[kind];
	struct parsed parsed = { 0 };

	if (class->parse_name ? class->parse_name(name, &parsed) : !*name)
		return object_new(kind, parsed.text);
	fail_at(error, line, ERROR_INVALID, "%s \"%.100s\": %s", class->name, name,
		class->parse_name ? parsed.text : "this takes no name");
	return NULL;
}

struct object *object_copy(const struct object *object)
{
	struct object *copy = object_new(object->kind, object->name);
	struct item *item;

	dict_copy(&copy->items, &object->items);
	memcpy(copy->counts, object->counts, sizeof(copy->counts));
	dict_for_each(item, &copy->items)
		item_hold(item);
	return copy;
}

struct object *object_hold(struct object *object)
{
	object->references++;
	return object;
}

void object_release(struct object *object)
{
	struct item *item;

	if (!object || --object->references)
		return;
	dict_for_each(item, &object->items)
		item_release(item);
	dict_clear(&object->items);
	free(object->title);
	free(object);
}

void object_add(struct object *object, struct item *item)
{
	struct dict_entry *entry = dict_find(&object->items, item->key);

	item_hold(item);
	if (!entry) {
		dict_add(&object->items, item->key, item);
		object->counts[item->id]++;
		return;
	}
	item_release(entry->value);
	*entry = (struct dict_entry){ item->key, item };
}

void object_remove(struct object *object, const struct item *item)
{
	struct dict_entry *entry = dict_find(&object->items, item->key);
	struct item *old = entry ? entry->value : NULL;

	if (!old || !streq(old->text, item->text))
		return;
	dict_remove(&object->items, entry);
	object->counts[old->id]--;
	item_release(old);
}

static void add_value(struct object *object, enum item_id id, const char *value, unsigned int line,
		      struct error *error)
{
	struct item *item = item_parse(id, value, object->title, line, error);
	const struct item *old;

	if (!item)
		return;
	old = dict_get(&object->items, item->key);
	if (!old)
		object_add(object, item);
	else if (!streq(old->text, item->text))
		fail_at(error, line, ERROR_INVALID, "%s: %s is both \"%s\" and \"%s\"; keep one",
			object->title, item_kinds[id].name, old->text, item->text);
	item_release(item);
}

int object_add_list(struct object *object, enum item_id id, const char *list, unsigned int line,
		    struct error *error)
{
	char *copy = xstrdup(list), *rest = copy;
	const char *value = item_next_value(id, &rest);
	unsigned int errors = error->count;

	do
		add_value(object, id, value ? value : "", line, error);
	while ((value = item_next_value(id, &rest)));
	free(copy);
	return error->count == errors ? 0 : -1;
}

bool object_add_text(struct object *object, enum item_id id, const char *format, ...)
{
	va_list arguments;
	char *text;
	int failed;

	va_start(arguments, format);
	text = xvasprintf(format, arguments);
	va_end(arguments);
	failed = object_add_list(object, id, text, 0, &(struct error){ 0 });
	free(text);
	return !failed;
}

char *object_command(const struct object *object, const char *verb)
{
	const struct item *item;
	char *line;
	size_t size;
	FILE *out = must(open_memstream(&line, &size));

	fprintf(out, "gwctl %s %s%s%s", object_classes[object->kind].name, verb,
		*object->name ? " " : "", object->name);
	dict_for_each(item, &object->items) {
		char *value = shell_word(item->text);

		fprintf(out, " --%s", item_kind(item)->name);
		if (item_kind(item)->arity != ARITY_FLAG)
			fprintf(out, " %s", value);
		free(value);
	}
	fclose(out);
	return line;
}

const struct item *object_find(const struct object *object, enum item_id id, const char *text)
{
	char key[ITEM_KEY_MAX];

	item_key(key, id, text);
	return dict_get(&object->items, key);
}

bool object_has(const struct object *object, const struct item *item)
{
	const struct item *own = dict_get(&object->items, item->key);
	const char *text = own ? own->text : item_kind(item)->fallback;

	return text && streq(text, item->text);
}

bool object_contains(const struct object *whole, const struct object *part)
{
	const struct item *item;

	if (whole == part)
		return true;
	dict_for_each(item, &part->items)
		if (!object_has(whole, item))
			return false;
	return true;
}

/* The next item of a kind, from position *@at on, that @other has too; or NULL. */
static struct item *next_shared(const struct object *object, const struct object *other,
				enum item_id id, uint32_t *at)
{
	while (*at < object->items.used) {
		struct item *item = object->items.entries[(*at)++].value;

		if (item && item->id == id && object_has(other, item))
			return item;
	}
	return NULL;
}

bool object_order_differs(const struct object *a, const struct object *b, struct item **in_a,
			  struct item **in_b)
{
	for (int id = 0; a != b && id < ITEM_ID_COUNT; id++) {
		uint32_t at_a = 0, at_b = 0;

		if (!item_kinds[id].ordered || a->counts[id] < 2)
			continue;
		while ((*in_a = next_shared(a, b, id, &at_a)) &&
		       (*in_b = next_shared(b, a, id, &at_b)))
			if (!streq((*in_a)->key, (*in_b)->key))
				return true;
	}
	return false;
}

static void move_to_end(struct object *object, struct item *item)
{
	item_hold(item);
	object_remove(object, item);
	object_add(object, item);
	item_release(item);
}

void object_sort_like(struct object *object, const struct object *pattern)
{
	struct object *unsorted = object_copy(object);
	struct item *item;

	dict_for_each(item, &pattern->items)
		if (item_kind(item)->ordered && object_has(object, item))
			move_to_end(object, item);
	dict_for_each(item, &unsorted->items)
		if (item_kind(item)->ordered && !object_has(pattern, item))
			move_to_end(object, item);
	object_release(unsorted);
}

bool object_equal(const struct object *a, const struct object *b)
{
	struct item *in_a, *in_b;

	if (!a || !b)
		return a == b;
	return a->items.count == b->items.count && object_contains(a, b) && object_contains(b, a) &&
	       !object_order_differs(a, b, &in_a, &in_b);
}

const char *object_text(const struct object *object, enum item_id id)
{
	const struct item *item = object_find(object, id, "");

	return item ? item->text : item_kinds[id].fallback;
}

int object_number(const struct object *object, enum item_id id)
{
	const struct item *item = object_find(object, id, "");
	struct parsed fallback = { 0 };

	if (item)
		return item->value.number;
	if (item_kinds[id].fallback)
		item_kinds[id].parse(item_kinds[id].fallback, &fallback);
	return fallback.value.number;
}
