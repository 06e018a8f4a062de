// SPDX-License-Identifier: GPL-2.0
/* Files that the command reads for the daemon, which may not see them. */
#include "config/line.h"
#include "gwctl/gwctl.h"

static int report(const struct error *error)
{
	print_complaint(error->message);
	return EXIT_REFUSED;
}

char *read_input(const char *path)
{
	FILE *file = streq(path, "-") ? stdin : fopen(path, "re");
	char *text = xzalloc(CONTROL_REQUEST_MAX + 2);
	size_t length = file ? fread(text, 1, CONTROL_REQUEST_MAX + 1, file) : 0;
	struct error error = { 0 };

	if (!file || ferror(file))
		fail_with(&error, ERROR_FILE, "cannot read %s: %m", path);
	else if (length > CONTROL_REQUEST_MAX)
		fail_with(&error, ERROR_FILE, "%s is over the limit of %d MiB; split it", path,
			  CONTROL_REQUEST_MAX >> 20);
	else if (strlen(text) != length)
		fail_with(&error, ERROR_FILE, "%s has NUL bytes, as UTF-16 does; save it as UTF-8",
			  path);
	if (file && file != stdin)
		fclose(file);
	if (!error.count)
		return text;
	report(&error);
	free(text);
	return NULL;
}

static void read_entry_line(const struct line *line, json_t *entries, struct error *error)
{
	char *text = must(strndup(line->raw, line->raw_length)), *rest = text, *value;

	if (!strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		rest += strlen(BYTE_ORDER_MARK);
	rest[strcspn(rest, "#")] = '\0';
	/* A semicolon starts a comment only at the start of a word: "a;b" is a mistaken list. */
	while ((value = item_next_value(ITEM_ENTRY, &rest)) && *value != ';') {
		struct item *item = item_parse(ITEM_ENTRY, value, "set", line->number, error);

		if (item)
			json_array_append_new(entries, json_string(value));
		item_release(item);
	}
	free(text);
}

int read_entries(const char *path, json_t *entries)
{
	struct error error = { .file = path };
	char *text = read_input(path);
	struct line line = { .raw = text };

	if (!text)
		return EXIT_REFUSED;
	while (line_next(&line))
		read_entry_line(&line, entries, &error);
	free(text);
	return error.count ? report(&error) : 0;
}
