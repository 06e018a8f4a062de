// SPDX-License-Identifier: GPL-2.0
#include "gwctl/common/input.h"

#include "base/file.h"
#include "config/line.h"
#include "gwctl/common/report.h"
#include "model/item.h"

static int report(const struct error *error)
{
	print_complaint(error->message);
	return EXIT_REFUSED;
}

char *read_input(const char *path)
{
	FILE *file = streq(path, "-") ? stdin : fopen(path, "re");
	struct error error = { 0 };
	char *text = file ? text_read(file, path, &error) : NULL;

	if (!file)
		fail_with(&error, ERROR_FILE, "cannot read %s: %m", path);
	if (file && file != stdin)
		fclose(file);
	if (!text)
		report(&error);
	return text;
}

static void read_entry_line(const struct line *line, enum item_id id, json_t *entries,
			    struct error *error)
{
	char *text = must(strndup(line->raw, line->raw_length)), *rest = text, *value;

	rest[strcspn(rest, "#")] = '\0';
	/* A semicolon starts a comment only at the start of a word: "a;b" is a mistaken list. */
	while ((value = item_next_value(id, &rest)) && *value != ';') {
		struct item *item = item_parse(id, value, "set", line->number, error);

		if (item && item_is_host_list(item))
			fail_at(error, line->number, ERROR_INVALID,
				"set: entry %.100s: not an address or a prefix such as 10.141.0.0/16",
				value);
		else if (item)
			json_array_append_new(entries, json_string(value));
		item_release(item);
	}
	free(text);
}

int read_entries(const char *path, enum item_id id, json_t *entries)
{
	struct error error = { .file = path };
	char *text = read_input(path);
	struct line line = { .raw = text };

	if (!text)
		return EXIT_REFUSED;
	while (line_next(&line))
		read_entry_line(&line, id, entries, &error);
	free(text);
	return error.count ? report(&error) : 0;
}
