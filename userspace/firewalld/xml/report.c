// SPDX-License-Identifier: GPL-2.0
#include "firewalld/xml/report.h"

#include "base/text.h"

static json_t *printable(const char *text)
{
	char *copy = xstrdup(text);
	json_t *json = json_string(copy_printable(copy, strlen(copy) + 1, copy));

	free(copy);
	return json;
}

PRINTF(4, 0)
static void report(json_t *list, const char *file, unsigned int line, const char *format,
		   va_list arguments)
{
	char *message = xvasprintf(format, arguments);

	json_array_append_new(
		list, json_pack("{s:o*, s:o*, s:o}", "file", file ? printable(file) : NULL, "line",
				line ? json_integer(line) : NULL, "message", printable(message)));
	free(message);
}

void import_leave_out(struct import *import, unsigned int line, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(import->left_out, import->file, line, format, arguments);
	va_end(arguments);
}

void import_note(struct import *import, unsigned int line, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(import->notes, import->file, line, format, arguments);
	va_end(arguments);
}

void import_item(struct import *import, struct object *object, enum item_id id, unsigned int line,
		 const char *format, ...)
{
	struct error error = { 0 };
	struct item *item;
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = xvasprintf(format, arguments);
	va_end(arguments);
	item = item_parse(id, text, object->title, line, &error);
	if (item && item_is_host_list(item)) {
		fail_with(&error, ERROR_INVALID, "%s: %s %.100s: not an address or a prefix",
			  object->title, item_kinds[id].name, text);
		item_release(item);
		item = NULL;
	}
	if (!item && !json_array_size(import->left_out))
		import->culprit = id;
	if (item)
		object_add(object, item);
	else
		import_leave_out(import, line, "%s", error.message);
	item_release(item);
	free(text);
}
