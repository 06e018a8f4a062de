// SPDX-License-Identifier: GPL-2.0
#include "config/parse.h"

#include "config/format.h"
#include "config/line.h"
#include "model/letter_case.h"
#include "model/validate.h"

/* The files of data/, joined by the build. */
extern const unsigned char stock_text[];

struct parser {
	struct line line;
	struct model *model;
	struct error *error;
	struct dict sections; /* struct object, by title */
	struct object *object; /* the open section; NULL if its header was faulty */
	unsigned long format;
	bool in_section;
	bool too_large; /* so the rest is not read */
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
	p->too_large = model_check_count(p->model, kind, p->line.number, p->error);
}

static void read_preamble(struct parser *p)
{
	line_cut_comment(&p->line);
	if (!streq(p->line.key, KEY_FORMAT))
		complain(p, "\"%.100s\" needs a section above it, such as [zone NAME]",
			 p->line.key);
	else if (!p->line.value || !read_number(p->line.value, UINT16_MAX, &p->format) ||
		 !p->format)
		complain(p, "the format is a number, not \"%.20s\": write \"format = %d\"",
			 p->line.value ? p->line.value : "", CONFIG_FORMAT);
	else if (p->format > CONFIG_FORMAT)
		complain(p, "format %lu is newer than this gwnat, which reads %d; upgrade it",
			 p->format, CONFIG_FORMAT);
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

struct model *config_parse(const char *text, const char *file_name, const struct model *base,
			   struct error *error)
{
	struct parser p = { .line.raw = text, .model = model_copy(base), .error = error };
	unsigned int errors = error->count;
	struct object *object;

	error->file = file_name;
	while (line_next(&p.line)) {
		if (p.too_large)
			continue;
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
		if (!p.too_large)
			mend_letter_case(object, p.model);
	dict_for_each(object, &p.sections)
		object_release(object);
	dict_clear(&p.sections);
	if (!p.too_large)
		model_validate(p.model, error);
	error->file = NULL;

	if (error->count != errors) {
		model_free(p.model);
		return NULL;
	}
	if (p.format < 2)
		migrate_from_format_1(p.model);
	return p.model;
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

int config_check_not_blank(const char *text, const char *file_name, struct error *error)
{
	struct line line = { .raw = text };
	bool blank = true;

	while (line_next(&line))
		blank &= line.type == LINE_BLANK;
	if (!blank)
		return 0;
	return fail_with(error, ERROR_INVALID,
			 "%.200s is empty; for the defaults, give it the line \"format = %d\"",
			 file_name, CONFIG_FORMAT);
}
