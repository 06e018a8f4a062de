// SPDX-License-Identifier: GPL-2.0
#include "config/config.h"
#include "config/line.h"
#include "model/zone.h"

/* The files of data/, joined by the build. */
extern const unsigned char stock_text[];

struct parser {
	struct line line;
	struct model *model;
	struct error *error;
	struct dict sections; /* struct object, by title */
	struct object *object; /* the open section; NULL if its header was faulty */
	bool in_section;
};

#define complain(p, ...) fail_at((p)->error, (p)->line.number, ERROR_INVALID, __VA_ARGS__)

static void open_section(struct parser *p)
{
	int kind = object_kind_named(p->line.key);
	struct object *object;

	p->in_section = true;
	p->object = NULL;
	if (kind < 0) {
		complain(p, "no kind of section \"%.100s\"; one looks like [zone NAME]",
			 p->line.key);
		return;
	}
	object = object_parse(kind, p->line.value, p->line.number, p->error);
	if (!object)
		return;
	if (dict_get(&p->sections, object->title)) {
		complain(p, "[%s] appears twice; join the two sections", object->title);
		object_release(object);
		return;
	}
	dict_add(&p->sections, object->title, object);
	model_put(p->model, object);
	p->object = object;
}

static void read_preamble(struct parser *p)
{
	unsigned long format;

	line_cut_comment(&p->line);
	if (!streq(p->line.key, KEY_FORMAT))
		complain(p, "\"%.100s\" needs a section above it, such as [zone NAME]",
			 p->line.key);
	else if (!p->line.value || !read_number(p->line.value, UINT16_MAX, &format) || !format)
		complain(p, "the format is a number, not \"%.20s\": write \"format = %d\"",
			 p->line.value ? p->line.value : "", CONFIG_FORMAT);
	else if (format > CONFIG_FORMAT)
		complain(p, "format %lu is newer than this gwnat, which reads %d; upgrade it",
			 format, CONFIG_FORMAT);
}

/* A bare key means yes. */
static bool flag_is_set(struct parser *p)
{
	struct parsed parsed = { 0 };

	line_cut_comment(&p->line);
	if (!p->line.value)
		return true;
	if (!parse_switch(p->line.value, &parsed))
		complain(p, "%s: %s %.100s: %s", p->object->title, p->line.key, p->line.value,
			 parsed.text);
	return parsed.value.number;
}

static void reject_key(struct parser *p)
{
	int similar = item_id_resembling(p->object->kind, p->line.key);

	if (similar >= 0)
		complain(p, "%s: no item \"%s\" (did you mean \"%s\"?)", p->object->title,
			 p->line.key, item_kinds[similar].name);
	else
		complain(p, "%s: no item \"%.100s\" (see man gwnat.conf)", p->object->title,
			 p->line.key);
}

static void read_item(struct parser *p)
{
	struct object *object = p->object;
	int id = item_id_named(object->kind, p->line.key);

	if (streq(p->line.key, KEY_DELETED) && object_classes[object->kind].stock_is_deletable) {
		if (flag_is_set(p))
			model_delete(p->model, object->kind, object->name);
	} else if (id < 0) {
		reject_key(p);
	} else if (item_kinds[id].arity == ARITY_FLAG) {
		if (flag_is_set(p))
			object_add_list(object, id, "", p->line.number, p->error);
	} else {
		if (!item_kinds[id].verbatim)
			line_cut_comment(&p->line);
		object_add_list(object, id, p->line.value ? p->line.value : "", p->line.number,
				p->error);
	}
}

static void reject_line(struct parser *p)
{
	char *text = must(strndup(p->line.raw, strcspn(p->line.raw, "\r\n")));

	complain(p, "expected \"item = value\", [zone NAME] or a # comment, not \"%.100s\"", text);
	free(text);
}

/* The only name that differs from a missing one in letter case alone, or NULL. */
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
	model_for_each(object, model, kind)
		if (!strcasecmp(name, object->name) && !count++)
			found = object->name;
	return count == 1 && !streq(found, name) ? found : NULL;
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

static void mend_letter_case(struct parser *p, struct object *object)
{
	struct object *written = object_copy(object);
	const struct item *item;

	dict_for_each(item, &written->items) {
		char *text = respelled_text(p->model, object, item);

		if (!text)
			continue;
		object_remove(object, item);
		object_add_list(object, item->id, text, item->line, p->error);
		free(text);
	}
	object_release(written);
}

struct model *config_parse(const char *text, const char *file_name, const struct model *base,
			   struct error *error)
{
	struct parser p = { .line.raw = text, .model = model_copy(base), .error = error };
	unsigned int errors = error->count;
	struct object *object;

	error->file = file_name;
	while (line_next(&p.line)) {
		if (p.line.type == LINE_MALFORMED)
			reject_line(&p);
		else if (p.line.type == LINE_SECTION)
			open_section(&p);
		else if (p.line.type == LINE_ITEM && !p.in_section)
			read_preamble(&p);
		else if (p.line.type == LINE_ITEM && p.object)
			read_item(&p);
	}
	dict_for_each(object, &p.sections)
		mend_letter_case(&p, object);
	dict_for_each(object, &p.sections)
		object_release(object);
	dict_clear(&p.sections);
	model_validate(p.model, error);
	error->file = NULL;

	if (error->count == errors)
		return p.model;
	model_free(p.model);
	return NULL;
}

struct model *config_stock(void)
{
	struct model *empty = model_new(), *stock;
	struct error error = { 0 };

	stock = config_parse((const char *)stock_text, "shipped data", empty, &error);
	model_free(empty);
	if (!stock) {
		fprintf(stderr, "%s\n", error.message);
		abort();
	}
	return stock;
}
