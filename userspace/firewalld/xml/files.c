// SPDX-License-Identifier: GPL-2.0
#include "firewalld/xml/files.h"

#include "firewalld/xml/report.h"

static glob_t glob_joined(const char *folder, const char *joint, const char *pattern)
{
	char *path = xzalloc(2 * strlen(folder) + strlen(pattern) + 2), *end = path;
	glob_t found = { 0 };

	for (; *folder; folder++)
		end += sprintf(end, strchr("*?[{\\", *folder) ? "\\%c" : "%c", *folder);
	sprintf(end, "%s%s", joint, pattern);
	glob(path, GLOB_BRACE, NULL, &found);
	free(path);
	return found;
}

glob_t import_glob(const char *folder, const char *pattern)
{
	return glob_joined(folder, "/", pattern);
}

glob_t import_glob_stem(const char *stem, const char *pattern)
{
	return glob_joined(stem, "", pattern);
}

struct element_node *import_document(struct import *import, const char *root)
{
	struct xml_fault fault;
	struct element_node *document = xml_read(import->file, &fault);

	if (!document) {
		import_leave_out(import, fault.line, "cannot be read as XML: %s", fault.cause);
	} else if (!streq(document->name, root)) {
		import_leave_out(import, document->line, "it holds a <%.60s>, where a <%s> belongs",
				 document->name, root);
		xml_free(document);
		document = NULL;
	}
	return document;
}

bool import_is_off(const char *value)
{
	return !strcasecmp(value, "no") || !strcasecmp(value, "false");
}

const char *import_misspelling(const struct line *line, const char *key)
{
	if (strncmp(line->raw + strspn(line->raw, " \t"), key, strlen(key)) != 0)
		return "its letters' case differs";
	return NULL;
}
