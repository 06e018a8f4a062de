// SPDX-License-Identifier: GPL-2.0
/* The input is one of firewalld's XML files. It is read as each kind of object, and as direct.xml. */
#include <unistd.h>

#include "firewalld/xml/direct.h"
#include "firewalld/xml/objects.h"
#include "fuzz.h"

static char folder[] = "/tmp/gwnat-fuzz-XXXXXX";
static char *path;

static void remove_folder(void)
{
	unlink(path);
	rmdir(folder);
}

static void store(const uint8_t *data, size_t size)
{
	FILE *file;

	if (!path) {
		path = xasprintf("%s/direct.xml", (char *)must(mkdtemp(folder)));
		atexit(remove_folder);
	}
	/* Some file systems flush a file that was truncated. */
	unlink(path);
	file = must(fopen(path, "w"));
	require(fwrite(data, 1, size, file) == size && !fclose(file), "cannot write", path);
}

/* Stock objects are in use, so what is added to them gets compiled. */
static void read_as(struct import *import, enum object_kind kind, const char *name)
{
	struct object *object = object_new(kind, name);

	json_array_clear(import->left_out);
	json_array_clear(import->notes);
	import->file = path;
	if (import_object(import, object))
		exercise_object(object);
	else
		require(json_array_size(import->left_out) || json_array_size(import->notes),
			"dropped without a report", object->title);
	object_release(object);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct import import = import_begin(model_copy(stock_model()), folder, FIREWALLD_STOCK);

	store(data, size);
	import.is_old = import.uses_iptables = size % 2;
	read_as(&import, OBJECT_ZONE, "public");
	read_as(&import, OBJECT_POLICY, "allow-host-ipv6");
	read_as(&import, OBJECT_SERVICE, "ssh");
	read_as(&import, OBJECT_SET, "campus");
	import_direct_rules(&import);
	if (model_direct(import.model)->items.count)
		exercise_object(model_direct(import.model));
	model_free(import.model);
	import_end(&import);
	return 0;
}
