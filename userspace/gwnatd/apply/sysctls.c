// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/sysctls.h"

#include <errno.h>
#include <limits.h>

#include "base/log.h"
#include "gwnatd/host/sysctl.h"

#define NAME_MAX_LENGTH 127

int sysctl_write(const char *name, int value)
{
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "/proc/sys/%s", name);
	file = fopen(path, "we");
	if (!file)
		return -1;
	fprintf(file, "%d\n", value);
	return fclose(file);
}

/* The list has a line "NAME VALUE" for each setting. Only the first value of a name is kept. */
static void note(struct kept_file *found, const char *name, int value)
{
	char *list = kept_file_read(found), *lines = xasprintf("\n%s", list ? list : "");
	char *start = xasprintf("\n%s ", name),
	     *longer = xasprintf("%s%s %d\n", lines + 1, name, value);

	if (!strstr(lines, start))
		kept_file_write(found, longer);
	free(list);
	free(lines);
	free(start);
	free(longer);
}

void sysctl_change(struct kept_file *found, const char *name, int value)
{
	int old = sysctl_read(name);

	if (old == value)
		return;
	note(found, name, old);
	if (sysctl_write(name, value))
		log_error("cannot set %s: %m; set it to %d with sysctl", name, value);
	else
		log_info("set %s to %d", name, value);
}

/* The last change is undone first. */
static void restore_rest(const char *list, sysctl_filter_fn *spares, const void *context,
			 struct error *error)
{
	char name[NAME_MAX_LENGTH + 1];
	int value, used;

	if (sscanf(list, "%127s %d%n", name, &value, &used) != 2)
		return;
	restore_rest(list + used, spares, context, error);
	if (value >= 0 && !spares(name, context) && sysctl_write(name, value) && errno != ENOENT)
		fail_with(error, ERROR_KERNEL, "cannot set %s back to %d: %m", name, value);
}

int sysctls_restore(const struct kept_file *found, sysctl_filter_fn *spares, const void *context,
		    struct error *error)
{
	unsigned int errors = error->count;
	char *list = kept_file_read(found);

	if (list)
		restore_rest(list, spares, context, error);
	free(list);
	return error->count == errors ? 0 : -1;
}

static bool is_another(const char *name, const void *wanted)
{
	return !streq(name, wanted);
}

void sysctl_restore(const struct kept_file *found, const char *name)
{
	sysctls_restore(found, is_another, name, &(struct error){ 0 });
}
