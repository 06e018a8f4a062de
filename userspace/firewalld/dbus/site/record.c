// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/site/record.h"

#include "base/json.h"
#include "firewalld/xml/files.h"

#define SOURCES                                      \
	"{" SOURCE_CONF ",direct.xml,zones/*/*.xml," \
	"{zones,policies,services,ipsets,helpers,icmptypes}/*.xml}"

static void scan_file(json_t *sources, const char *path, struct error *error)
{
	char *name = strdupa(path + strlen(FIREWALLD_SITE "/")), *slash = strrchr(name, '/');
	char *text = file_read(path, error), *chained;
	struct stat status = { 0 };
	json_t *source;

	if (slash != strchr(name, '/'))
		*slash = '\0';
	else if (!streq(name, SOURCE_CONF))
		*strrchr(name, '.') = '\0';
	source = json_object_get(sources, name);
	if (!source &&
	    json_object_set_new(sources, name, source = json_pack("{s:s}", "file", path))) {
		fail_with(error, ERROR_FILE, "%s: its name is not UTF-8; rename it", path);
	} else if (text) {
		chained = xasprintf("%s%s", json_text(source, "hash"), text);
		json_object_set_new(source, "hash",
				    json_sprintf("%llx", (unsigned long long)hash_bytes(
								 chained, strlen(chained))));
		free(chained);
		if (!stat(path, &status) &&
		    (json_int_t)file_modified_usec(&status) > json_count(source, "modified_usec"))
			json_object_set_new(source, "modified_usec",
					    json_integer((json_int_t)file_modified_usec(&status)));
	}
	free(text);
}

json_t *record_scan(struct error *error)
{
	glob_t files = import_glob(FIREWALLD_SITE, SOURCES);
	json_t *sources = json_object();

	for (size_t i = 0; i < files.gl_pathc; i++)
		scan_file(sources, files.gl_pathv[i], error);
	globfree(&files);
	return sources;
}

json_t *record_read(struct error *error)
{
	char *text = file_read(RECORD_PATH, error);
	json_t *record = text && *text ? json_loads(text, 0, NULL) : NULL;

	if (text && *text && !json_is_object(record))
		fail_with(error, ERROR_FILE, RECORD_PATH " is damaged; delete it");
	free(text);
	return record;
}

int record_stage(struct staged_file *staged, const json_t *record, struct error *error)
{
	char *text = must(json_dumps(record, JSON_COMPACT));
	int result = file_stage(staged, RECORD_PATH, text, FILE_DURABLE, error);

	free(text);
	return result;
}
