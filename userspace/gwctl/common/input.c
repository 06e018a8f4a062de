// SPDX-License-Identifier: GPL-2.0
#include "gwctl/common/input.h"

#include "base/file.h"
#include "config/lists.h"
#include "gwctl/common/report.h"

static int report(const struct error *error)
{
	print_complaint(error->message);
	return EXIT_REFUSED;
}

char *input_text(const char *path, struct error *error)
{
	FILE *file = streq(path, "-") ? stdin : fopen(path, "re");
	char *text = file ? text_read(file, path, error) : NULL;

	if (!file)
		fail_with(error, ERROR_FILE, "cannot read %s: %m", path);
	if (file && file != stdin)
		fclose(file);
	return text;
}

char *read_input(const char *path)
{
	struct error error = { 0 };
	char *text = input_text(path, &error);

	if (!text)
		report(&error);
	return text;
}

int read_entries(const char *path, enum item_id id, json_t *entries)
{
	struct error error = { .file = path };
	char *text = read_input(path);
	const struct item *item;
	struct object *set;

	if (!text)
		return EXIT_REFUSED;
	set = object_new(OBJECT_SET, "");
	list_parse(set, id, text, &error);
	dict_for_each(item, &set->items)
		json_array_append_new(entries, json_string(item->spelling));
	object_release(set);
	free(text);
	return error.count ? report(&error) : 0;
}
