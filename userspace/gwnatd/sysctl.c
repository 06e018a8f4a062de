// SPDX-License-Identifier: GPL-2.0
/* Changes kernel settings, and keeps a list of the old values for gwnatd --cleanup. */
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "gwnatd/host.h"

#define NAME_MAX_LENGTH 127

static FILE *open_setting(const char *name, const char *mode)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/proc/sys/%s", name);
	return fopen(path, mode);
}

int sysctl_read(const char *name)
{
	FILE *file = open_setting(name, "re");
	int value = -1;

	if (!file)
		return -1;
	if (fscanf(file, "%d", &value) != 1)
		value = -1;
	fclose(file);
	return value;
}

static int write_setting(const char *name, int value)
{
	FILE *file = open_setting(name, "we");

	if (!file)
		return -1;
	fprintf(file, "%d\n", value);
	return fclose(file);
}

static char *list_path(const struct daemon *daemon)
{
	return xasprintf("%s/sysctls", daemon->run_folder);
}

void sysctl_change(const struct daemon *daemon, const char *name, int value)
{
	int found = sysctl_read(name);
	char *path;
	FILE *list;

	if (found == value)
		return;
	path = list_path(daemon);
	list = fopen(path, "ae");
	if (list) {
		fprintf(list, "%s %d\n", name, found);
		fclose(list);
	}
	free(path);
	if (write_setting(name, value))
		log_error("cannot set %s: %m; set it to %d with sysctl", name, value);
	else
		log_info("set %s to %d", name, value);
}

/* The last change is undone first, so that each setting ends as it was first found. */
static void restore_rest(FILE *list, struct error *error)
{
	char name[NAME_MAX_LENGTH + 1];
	int value;

	if (fscanf(list, "%127s %d", name, &value) != 2)
		return;
	restore_rest(list, error);
	if (value >= 0 && write_setting(name, value) && errno != ENOENT)
		fail_with(error, ERROR_KERNEL, "cannot set %s back to %d: %m", name, value);
}

int sysctls_restore(const struct daemon *daemon, struct error *error)
{
	unsigned int errors = error->count;
	char *path = list_path(daemon);
	FILE *list = fopen(path, "re");

	if (list) {
		restore_rest(list, error);
		fclose(list);
	}
	if (error->count == errors)
		unlink(path);
	free(path);
	return error->count == errors ? 0 : -1;
}
