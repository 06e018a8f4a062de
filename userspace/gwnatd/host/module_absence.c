// SPDX-License-Identifier: GPL-2.0
/* The unit's modprobe keeps its error to itself, so the cause is read from the host's files. */
#include "gwnatd/host/module_absence.h"

#include <limits.h>
#include <unistd.h>

#include "base/text.h"
#include "base/util.h"

#define SIG_ENFORCE "/sys/module/module/parameters/sig_enforce"
#define LOCKDOWN "/sys/kernel/security/lockdown"
#define SECURE_BOOT "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define ENROLLED_KEYS "/sys/firmware/efi/mok-variables/MokListRT"
#define UBUNTU_KEY "/var/lib/shim-signed/mok/MOK.der"
#define DKMS_KEY "/var/lib/dkms/mok.pub"

#define EFI_ATTRIBUTES_SIZE 4
#define KEY_SIZE_MAX 8192
#define KEY_LIST_SIZE_MAX 65536

#define ENFORCED "this kernel takes only modules with a trusted signature (Secure Boot or lockdown)"

static bool exists(const char *path)
{
	return !access(path, F_OK);
}

/* Returns the number of bytes read, which is 0 for a file that is missing. */
static size_t read_start(const char *path, char *buffer, size_t size)
{
	FILE *file = fopen(path, "re");
	size_t length;

	if (!file)
		return 0;
	length = fread(buffer, 1, size, file);
	fclose(file);
	return length;
}

static bool kernel_has_file(const char *release, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/lib/modules/%s/%s", release, name);
	return exists(name[0] == '/' ? name : path);
}

/* Looks where modprobe does. A line is "updates/dkms/gwnat.ko.xz: DEPENDENCIES". */
bool module_is_built(const char *release)
{
	char path[PATH_MAX], *line = NULL;
	bool found = false;
	size_t size = 0;
	FILE *index;

	snprintf(path, sizeof(path), "/lib/modules/%s/modules.dep", release);
	index = fopen(path, "re");
	if (!index)
		return false;
	while (!found && getline(&line, &size, index) > 0) {
		line[strcspn(line, ":")] = '\0';
		found = !strncmp(basename(line), "gwnat.ko", strlen("gwnat.ko")) &&
			kernel_has_file(release, line);
	}
	free(line);
	fclose(index);
	return found;
}

static bool signatures_are_enforced(void)
{
	char text[64];
	size_t length;

	if (read_start(SIG_ENFORCE, text, 1) && text[0] == 'Y')
		return true;
	length = read_start(LOCKDOWN, text, sizeof(text));
	if (length)
		return !memmem(text, length, "[none]", strlen("[none]"));
	/* Vendors' kernels locked down under Secure Boot before there was a file to say so. */
	return read_start(SECURE_BOOT, text, sizeof(text)) > EFI_ATTRIBUTES_SIZE &&
	       text[EFI_ATTRIBUTES_SIZE];
}

/* Both files hold the certificate in DER. */
static bool is_enrolled(const char *key_path)
{
	char key[KEY_SIZE_MAX], *list = xzalloc(KEY_LIST_SIZE_MAX);
	size_t key_length = read_start(key_path, key, sizeof(key));
	size_t list_length = read_start(ENROLLED_KEYS, list, KEY_LIST_SIZE_MAX);
	bool found = key_length && memmem(list, list_length, key, key_length);

	free(list);
	return found;
}

/* EL's package has another name for each variant, such as kernel-64k-devel, but all provide this. */
static char *install_headers(const char *release)
{
	bool debian = exists("/etc/debian_version");
	char *package =
		xasprintf(debian ? "linux-headers-%s" : "kernel-devel-uname-r = %s", release);
	char *word = shell_word(package);
	char *command = xasprintf("%s install %s", debian ? "apt-get" : "dnf", word);

	free(word);
	free(package);
	return command;
}

static struct absence not_built(const char *release)
{
	char *word = shell_word(release);
	char *build = xasprintf("dkms autoinstall -k %s && modprobe gwnat", word);
	struct absence absence = { 0 };

	if (kernel_has_file(release, "build/Makefile")) {
		absence.cause =
			xasprintf("the gwnat module is not built for Linux %s (if dkms status "
				  "lists no gwnat, install gwnat-dkms)",
				  release);
		absence.cure = xstrdup(build);
	} else {
		char *install = install_headers(release);

		absence.cause =
			xasprintf("the gwnat module is not built for Linux %s, whose headers "
				  "are missing (see dkms status)",
				  release);
		absence.cure = xasprintf("%s && %s", install, build);
		free(install);
	}
	free(build);
	free(word);
	return absence;
}

static struct absence because(const char *cause, const char *cure)
{
	return (struct absence){ xstrdup(cause), xstrdup(cure), false };
}

struct absence module_absence(const char *release)
{
	const char *key = exists(UBUNTU_KEY) ? UBUNTU_KEY : DKMS_KEY;

	if (!module_is_built(release))
		return not_built(release);
	if (!signatures_are_enforced())
		return because("the gwnat module is not loaded", "modprobe gwnat");
	if (is_enrolled(key))
		return because("the gwnat module is not loaded, though Secure Boot has DKMS's key "
			       "(if modprobe rejects the key, rebuild with dkms)",
			       "modprobe gwnat");
	if (!exists(key))
		return (struct absence){
			xstrdup("the gwnat module is built, but " ENFORCED " and DKMS has no key"),
			xasprintf("%s install mokutil && %s reinstall gwnat-dkms && gwctl doctor",
				  exists("/etc/debian_version") ? "apt-get" : "dnf",
				  exists("/etc/debian_version") ? "apt-get" : "dnf"),
			true
		};
	return (struct absence){
		xstrdup("the gwnat module is built, but " ENFORCED ", and DKMS's key is not "
			"enrolled (after the import, reboot and choose Enroll MOK at the console)"),
		xasprintf("mokutil --import %s", key), true
	};
}

void absence_free(struct absence *absence)
{
	free(absence->cause);
	free(absence->cure);
}
