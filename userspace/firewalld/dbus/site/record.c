// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/site/record.h"

#include <errno.h>

#include "base/json.h"
#include "firewalld/xml/files.h"

#define SOURCES                                      \
	"{" SOURCE_CONF ",direct.xml,zones/*/*.xml," \
	"{zones,policies,services,ipsets,helpers,icmptypes}/*.xml}"

/* Of the bytes, since XML may be in UTF-16. It goes on from the source's earlier files. */
static void hash_file(json_t *source, FILE *file)
{
	uint64_t hash = strtoull(json_text(source, "hash"), NULL, 16);
	char block[BUFSIZ];
	size_t length;

	while ((length = fread(block, 1, sizeof(block), file))) {
		const uint64_t both[] = { hash, hash_bytes(block, length) };

		hash = hash_bytes(both, sizeof(both));
	}
	json_object_set_new(source, "hash", json_sprintf("%llx", (unsigned long long)hash));
}

/* NULL if the path is not UTF-8. */
static json_t *source_of(json_t *sources, const char *path)
{
	char *name = strdupa(path + strlen(FIREWALLD_SITE "/")), *slash = strrchr(name, '/');

	if (slash != strchr(name, '/'))
		*slash = '\0';
	else if (!streq(name, SOURCE_CONF))
		*strrchr(name, '.') = '\0';
	if (!json_object_get(sources, name))
		json_object_set_new(sources, name, json_pack("{s:s}", "file", path));
	return json_object_get(sources, name);
}

static void scan_file(json_t *sources, const char *path, struct error *error)
{
	struct stat status;
	json_t *source;
	FILE *file;

	/* To pass it by would delete its object. */
	if (stat(path, &status)) {
		fail_with(error, ERROR_FILE, "cannot read %s: %s", path, strerror(errno));
		return;
	}
	if (!S_ISREG(status.st_mode))
		return;
	source = source_of(sources, path);
	file = source ? fopen(path, "re") : NULL;
	if (!file) {
		fail_with(error, ERROR_FILE, "cannot read %s: %s", path,
			  source ? strerror(errno) : "its name is not UTF-8");
		return;
	}
	hash_file(source, file);
	fclose(file);
	if ((json_int_t)file_modified_usec(&status) > json_count(source, "modified_usec"))
		json_object_set_new(source, "modified_usec",
				    json_integer((json_int_t)file_modified_usec(&status)));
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
