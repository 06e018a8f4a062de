// SPDX-License-Identifier: GPL-2.0
/* Changes kernel settings, and keeps a list of the old values for gwnatd --cleanup. */
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "gwnatd/host.h"

#define NAME_MAX_LENGTH 127

int sysctl_read(const char *name)
{
	return (int)read_figure("/proc/sys/%s", name);
}

const char *interface_sysctl(char name[SYSCTL_NAME_MAX], const char *interface, const char *leaf)
{
	snprintf(name, SYSCTL_NAME_MAX, "net/ipv4/conf/%s/%s", interface, leaf);
	return name;
}

int rp_filter_of(const char *interface)
{
	char name[SYSCTL_NAME_MAX];
	int own = sysctl_read(interface_sysctl(name, interface, "rp_filter"));
	int all = sysctl_read(interface_sysctl(name, "all", "rp_filter"));

	return own > all ? own : all;
}

/* Its dots stand for slashes, and its slashes for the dots in a VLAN's name. */
char *sysctl_word(const char *name)
{
	char *swapped = strdupa(name);

	for (char *c = swapped; *c; c++)
		if (*c == '/' || *c == '.')
			*c ^= '/' ^ '.';
	return shell_word(swapped);
}

static int write_setting(const char *name, int value)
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
static void restore_rest(FILE *list, const char *only, struct error *error)
{
	char name[NAME_MAX_LENGTH + 1];
	int value;

	if (fscanf(list, "%127s %d", name, &value) != 2)
		return;
	restore_rest(list, only, error);
	if (value >= 0 && (!only || streq(name, only)) && write_setting(name, value) &&
	    errno != ENOENT)
		fail_with(error, ERROR_KERNEL, "cannot set %s back to %d: %m", name, value);
}

static void restore(const char *path, const char *only, struct error *error)
{
	FILE *list = fopen(path, "re");

	if (list) {
		restore_rest(list, only, error);
		fclose(list);
	}
}

void sysctl_restore(const struct daemon *daemon, const char *name)
{
	char *path = list_path(daemon);

	restore(path, name, &(struct error){ 0 });
	free(path);
}

int sysctls_restore(const struct daemon *daemon, struct error *error)
{
	unsigned int errors = error->count;
	char *path = list_path(daemon);

	restore(path, NULL, error);
	if (error->count == errors)
		unlink(path);
	free(path);
	return error->count == errors ? 0 : -1;
}
