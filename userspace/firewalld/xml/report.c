// SPDX-License-Identifier: GPL-2.0
/* What every reader of firewalld's files needs. */
#include "base/text.h"
#include "firewalld/xml/import.h"

struct import import_begin(struct model *model, const char *site, const char *stock)
{
	return (struct import){ .site = site,
				.stock = stock,
				.model = model,
				.left_out = json_array(),
				.notes = json_array(),
				.files = json_object() };
}

void import_end(struct import *import)
{
	json_decref(import->left_out);
	json_decref(import->notes);
	json_decref(import->files);
}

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

void leave_out(struct import *import, unsigned int line, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(import->left_out, import->file, line, format, arguments);
	va_end(arguments);
}

void note(struct import *import, unsigned int line, const char *format, ...)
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
	if (item)
		object_add(object, item);
	else
		leave_out(import, line, "%s", error.message);
	item_release(item);
	free(text);
}

bool is_off(const char *value)
{
	return !strcasecmp(value, "no") || !strcasecmp(value, "false");
}

const char *misspelling(const struct line *line, const char *key)
{
	if (strncmp(line->raw + strspn(line->raw, " \t"), key, strlen(key)) != 0)
		return "its letters' case differs";
	return NULL;
}

glob_t files_in(const char *folder, const char *pattern)
{
	char *path = xzalloc(2 * strlen(folder) + strlen(pattern) + 2), *end = path;
	glob_t found = { 0 };

	for (; *folder; folder++)
		end += sprintf(end, strchr("*?[{\\", *folder) ? "\\%c" : "%c", *folder);
	sprintf(end, "/%s", pattern);
	glob(path, GLOB_BRACE, NULL, &found);
	free(path);
	return found;
}

struct element_node *import_document(struct import *import, const char *root)
{
	struct xml_fault fault;
	struct element_node *document = xml_read(import->file, &fault);

	if (!document) {
		leave_out(import, fault.line, "cannot be read as XML: %s", fault.cause);
	} else if (!streq(document->name, root)) {
		leave_out(import, document->line, "it holds a <%.60s>, where a <%s> belongs",
			  document->name, root);
		xml_free(document);
		document = NULL;
	}
	return document;
}
