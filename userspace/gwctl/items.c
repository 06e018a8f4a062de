// SPDX-License-Identifier: GPL-2.0
/* Items as options, as help and as text, all from the table of their kinds. */
#include "gwctl/gwctl.h"

static json_t *values_of(json_t *items, const struct item_kind *kind)
{
	if (!json_object_get(items, kind->name))
		json_object_set_new(items, kind->name, json_array());
	return json_object_get(items, kind->name);
}

static int add_item(json_t *items, const struct item_kind *kind, const char *value)
{
	if (kind->arity == ARITY_FLAG)
		return json_object_set_new(items, kind->name, json_true());
	if (!value)
		return usage_error("--%s needs a value: %s", kind->name, kind->argument);
	if (json_array_append_new(values_of(items, kind), json_string(value)))
		return usage_error("the value of --%s is not UTF-8 text", kind->name);
	return 0;
}

static int reject_word(struct invocation *in, enum object_kind kind)
{
	const char *word = *in->words + strspn(*in->words, "-");
	char name[NAME_LENGTH_MAX];
	int id;

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(word, "="), word);
	id = item_id_resembling(kind, name);
	if (id < 0)
		return expect_end(in);
	return usage_error("no option \"%s\" (did you mean \"--%s\"?)", *in->words,
			   item_kinds[id].name);
}

static int take_item(struct invocation *in, enum object_kind kind, json_t *items)
{
	const char *path;

	if (kind == OBJECT_SET && take_option(in, "entries-from", &path))
		return path ? read_entries(path, values_of(items, &item_kinds[ITEM_ENTRY])) :
			      usage_error("--entries-from needs a file, or - for standard input");
	for (int id = 0; id < ITEM_ID_COUNT; id++) {
		const struct item_kind *item = &item_kinds[id];
		const char *value = NULL;

		if (item_applies(id, kind) &&
		    (item->arity == ARITY_FLAG ? take_flag(in, item->name) :
						 take_option(in, item->name, &value)))
			return add_item(items, item, value);
	}
	return reject_word(in, kind);
}

int take_items(struct invocation *in, enum object_kind kind, bool change)
{
	json_t *items = json_object();
	int status = 0;

	json_object_set_new(in->request, "items", items);
	while (!status && *in->words) {
		if (change && take_flag(in, "new"))
			json_object_set_new(in->request, "new", json_true());
		else if (!take_scope_option(in, change))
			status = take_item(in, kind, items);
	}
	return status;
}

void print_item_options(enum object_kind kind)
{
	for (int id = 0; id < ITEM_ID_COUNT; id++) {
		const struct item_kind *item = &item_kinds[id];
		int width;

		if (!item_applies(id, kind))
			continue;
		width = printf("  --%s %s", item->name, item->argument ? item->argument : "");
		printf("%*s %s\n", width < 34 ? 34 - width : 0, "", item->help);
	}
	if (kind == OBJECT_SET)
		printf("%-34s %s\n", "  --entries-from FILE",
		       "each entry in a file; # starts a comment");
}

void print_joined(const json_t *strings, const char *separator)
{
	const json_t *string;
	size_t i;

	json_array_foreach(strings, i, string)
		printf("%s%s", i ? separator : "", json_string_value(string));
}

void print_items(const json_t *object, enum object_kind kind)
{
	int width = 0;

	for (int id = 0; id < ITEM_ID_COUNT; id++)
		if (item_applies(id, kind) && (int)strlen(item_kinds[id].name) > width)
			width = (int)strlen(item_kinds[id].name);
	for (int id = 0; id < ITEM_ID_COUNT; id++) {
		const json_t *value = json_object_get(object, item_kinds[id].name);
		char own_line[NAME_LENGTH_MAX];

		if (!item_applies(id, kind) ||
		    (!json_is_true(value) && !json_is_string(value) && !json_array_size(value)))
			continue;
		printf("  %-*s  ", width, item_kinds[id].name);
		snprintf(own_line, sizeof(own_line), "\n%*s", width + 4, "");
		if (json_is_array(value))
			print_joined(value, item_kinds[id].verbatim ? own_line : " ");
		else
			fputs(json_is_true(value) ? "yes" : json_string_value(value), stdout);
		putchar('\n');
	}
}
