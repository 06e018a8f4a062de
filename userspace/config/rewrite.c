// SPDX-License-Identifier: GPL-2.0
#include "config/rewrite.h"

#include "config/format.h"
#include "config/line.h"

enum treatment {
	SECTION_KEEP, /* unchanged */
	SECTION_EDIT,
	SECTION_DROP, /* the items go, and comments stay */
};

struct rewriter {
	const struct model *stock, *before, *after;
	struct line line;
	FILE *out;
	const char *newline;
	bool mid_line; /* the old text's last line was copied, and had no ending */
	bool after_blank;
	bool respell; /* unchanged sections are edited too, as a name may have become ambiguous */
	bool lacks_format; /* the present one has yet to be written */
	struct dict written; /* objects whose section stays, by title */
	struct error unused; /* the old text is valid */

	enum treatment treatment;
	const struct object *object; /* what an edited section must come to hold */
	bool *present; /* by position in object->items */
	uint32_t next_in_order[ITEM_ID_COUNT]; /* no item of that kind is missing before here */
	/* Comments and blank lines held back, so that new items join the ones above them. */
	const char *gap;
	size_t gap_length;
	bool gap_ends_blank;
};

static void copy(struct rewriter *w, const char *text, size_t length, bool ends_blank)
{
	if (!length)
		return;
	fwrite(text, 1, length, w->out);
	w->mid_line = !strchr("\r\n", text[length - 1]);
	w->after_blank = ends_blank;
}

static void start_line(struct rewriter *w)
{
	if (w->mid_line)
		fputs(w->newline, w->out);
	w->mid_line = false;
	w->after_blank = false;
}

static void write_pair(struct rewriter *w, const char *key, const char *value)
{
	start_line(w);
	fprintf(w->out, "%s = %s%s", key, value, w->newline);
}

static void write_item(struct rewriter *w, const struct item *item)
{
	const struct item_kind *kind = item_kind(item);

	write_pair(w, kind->name, kind->arity == ARITY_FLAG ? "yes" : item->spelling);
}

static void flush_gap(struct rewriter *w)
{
	copy(w, w->gap, w->gap_length, w->gap_ends_blank);
	w->gap_length = 0;
}

static void copy_line(struct rewriter *w)
{
	copy(w, w->line.raw, w->line.raw_length, false);
}

static void close_section(struct rewriter *w)
{
	if (w->treatment == SECTION_EDIT) {
		const struct dict *items = &w->object->items;

		for (uint32_t i = 0; i < items->used; i++)
			if (items->entries[i].value && !w->present[i])
				write_item(w, items->entries[i].value);
		free(w->present);
		w->present = NULL;
	}
	w->treatment = SECTION_KEEP;
	flush_gap(w);
}

static void open_section(struct rewriter *w)
{
	enum object_kind kind = object_kind_named(w->line.key);
	struct object *named = object_parse(kind, w->line.value, 0, &w->unused);
	const struct object *shipped = model_find(w->stock, kind, named->name);
	const struct object *old = model_find(w->before, kind, named->name);

	close_section(w);
	w->object = model_find(w->after, kind, named->name);
	if (old == w->object && !(old && w->respell)) {
		w->treatment = SECTION_KEEP;
	} else if (old && w->object && w->object != shipped) {
		w->treatment = SECTION_EDIT;
		memset(w->next_in_order, 0, sizeof(w->next_in_order));
		w->present = xzalloc(w->object->items.used * sizeof(*w->present));
	} else {
		w->treatment = SECTION_DROP;
		object_release(named);
		return;
	}
	dict_add(&w->written, named->title, named);
	copy_line(w);
}

/* The reader takes a reference in any letter case. */
static const struct dict_entry *find_respelled(const struct object *object, const struct item *old)
{
	struct reference references[REFERENCES_MAX];
	const struct item *item;

	if (item_references(old, references)) {
		object_for_each(item, object, old->id)
			if (!strcasecmp(item->key, old->key))
				return dict_find(&object->items, item->key);
	}
	return NULL;
}

/* Whether an item may keep its line: one that must come before it may not be missing yet. */
static bool is_in_order(struct rewriter *w, enum item_id id, uint32_t position)
{
	if (!item_kinds[id].ordered)
		return true;
	for (uint32_t *at = &w->next_in_order[id]; *at < position; ++*at) {
		const struct item *earlier = w->object->items.entries[*at].value;

		if (earlier && earlier->id == id && !w->present[*at])
			return false;
	}
	return true;
}

/* The item that takes the place of a value in the file, or NULL. */
static const struct item *successor(struct rewriter *w, enum item_id id, const char *value,
				    bool *same)
{
	const struct dict_entry *entry;
	const struct item *item;
	char key[ITEM_KEY_MAX];

	/* Most values are canonical as written, and need no parsing. */
	item_key(key, id, value);
	entry = dict_find(&w->object->items, key);
	item = entry ? entry->value : NULL;
	if (!item || !streq(item->text, value)) {
		struct item *old = item_parse(id, value, "", 0, &w->unused);

		entry = dict_find(&w->object->items, old->key);
		if (!entry)
			entry = find_respelled(w->object, old);
		item = entry ? entry->value : NULL;
		if (!item || !streq(item->text, old->text))
			*same = false;
		item_release(old);
	}
	if (item && !is_in_order(w, id, entry - w->object->items.entries)) {
		*same = false;
		return NULL;
	}
	if (item)
		w->present[entry - w->object->items.entries] = true;
	return item;
}

static void edit_flag(struct rewriter *w, enum item_id id)
{
	struct parsed was = { .value.number = 1 };
	bool same = true;

	line_cut_comment(&w->line);
	if (w->line.value)
		parse_switch(w->line.value, &was);
	if (was.value.number ? successor(w, id, "", &same) != NULL : !object_flag(w->object, id))
		copy_line(w);
}

static void edit_list(struct rewriter *w, enum item_id id)
{
	const char *comment = item_kinds[id].verbatim ? NULL : line_cut_comment(&w->line);
	const struct item **kept = NULL, *item;
	bool same = true;
	size_t count = 0;
	const char *value;

	while ((value = item_next_value(id, &w->line.value))) {
		item = successor(w, id, value, &same);
		if (item)
			*array_push(kept, count) = item;
	}
	if (same) {
		copy_line(w);
	} else if (count) {
		start_line(w);
		fprintf(w->out, "%.*s%s = ", (int)strspn(w->line.raw, " \t"), w->line.raw,
			item_kinds[id].name);
		for (size_t i = 0; i < count; i++)
			fprintf(w->out, "%s%s", i ? ", " : "", kept[i]->spelling);
		if (comment)
			fprintf(w->out, " %.*s", (int)strcspn(comment, "\r\n"), comment);
		fputs(w->newline, w->out);
	}
	free(kept);
}

static void edit_item(struct rewriter *w)
{
	int id = item_id_named(w->object->kind, w->line.key);

	if (id < 0)
		copy_line(w);
	else if (item_kinds[id].arity == ARITY_FLAG)
		edit_flag(w, id);
	else
		edit_list(w, id);
}

/* Takes the place of the old format's line, or stands above the first section. */
static void write_format(struct rewriter *w)
{
	flush_gap(w);
	start_line(w);
	fprintf(w->out, "%s = %d%s", KEY_FORMAT, CONFIG_FORMAT, w->newline);
	w->lacks_format = false;
}

static void rewrite_line(struct rewriter *w)
{
	if (w->lacks_format && (w->line.type == LINE_SECTION || w->line.type == LINE_ITEM)) {
		write_format(w);
		if (w->line.type == LINE_ITEM)
			return;
	}
	if (w->line.type == LINE_SECTION) {
		open_section(w);
	} else if (w->line.type != LINE_ITEM) {
		if (!w->gap_length)
			w->gap = w->line.raw;
		w->gap_length += w->line.raw_length;
		w->gap_ends_blank = w->line.type == LINE_BLANK;
	} else {
		flush_gap(w);
		if (w->treatment == SECTION_KEEP)
			copy_line(w);
		else if (w->treatment == SECTION_EDIT)
			edit_item(w);
	}
}

static void write_header(struct rewriter *w, const struct object *object)
{
	bool separated = w->after_blank;

	start_line(w);
	fprintf(w->out, "%s[%s]%s", separated ? "" : w->newline, object->title, w->newline);
}

static void append_sections(struct rewriter *w)
{
	for (size_t i = 0; i < w->after->count; i++) {
		const struct object *object = w->after->objects[i];
		const struct item *item;

		if (dict_get(&w->written, object->title) ||
		    object_equal(object, model_find(w->stock, object->kind, object->name)))
			continue;
		write_header(w, object);
		dict_for_each(item, &object->items)
			write_item(w, item);
	}
	for (size_t i = 0; i < w->stock->count; i++) {
		const struct object *object = w->stock->objects[i];

		if (dict_get(&w->written, object->title) ||
		    model_find(w->after, object->kind, object->name))
			continue;
		write_header(w, object);
		write_pair(w, KEY_DELETED, "yes");
	}
}

static bool gains_twin(const struct model *before, const struct model *after)
{
	for (size_t i = 0; i < after->count; i++) {
		const struct object *object = after->objects[i], *other;

		if (model_find(before, object->kind, object->name))
			continue;
		model_for_each(other, before, object->kind)
			if (!strcasecmp(other->name, object->name))
				return true;
	}
	return false;
}

static bool is_in_present_format(const char *text)
{
	struct line line = { .raw = text };
	unsigned long format = 0;

	while (line_next(&line)) {
		if (line.type != LINE_ITEM || !streq(line.key, KEY_FORMAT))
			continue;
		line_cut_comment(&line);
		read_number(line.value, UINT16_MAX, &format);
	}
	return format == CONFIG_FORMAT;
}

char *config_rewrite(const char *text, const struct model *stock, const struct model *before,
		     const struct model *after)
{
	struct rewriter w = { .stock = stock, .before = before, .after = after, .line.raw = text };
	struct object *named;
	char *result;
	size_t size;

	w.out = must(open_memstream(&result, &size));
	w.lacks_format = *text && (format_matters(before) || format_matters(after)) &&
			 !is_in_present_format(text);
	/* With a new format, what the old one implied must be written out. */
	w.respell = w.lacks_format || (*text && gains_twin(before, after));
	w.newline = strstr(text, "\r\n") ? "\r\n" : "\n";
	if (!*text)
		fprintf(w.out,
			"# gwnat's configuration. After editing it, run: gwctl reload\n"
			"# A section replaces the shipped zone, policy or service of its name.\n"
			"%s = %d\n",
			KEY_FORMAT, CONFIG_FORMAT);
	while (line_next(&w.line))
		rewrite_line(&w);
	close_section(&w);
	if (w.lacks_format)
		write_format(&w);
	append_sections(&w);

	dict_for_each(named, &w.written)
		object_release(named);
	dict_clear(&w.written);
	return must(fclose(w.out) ? NULL : result);
}
