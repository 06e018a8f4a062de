// SPDX-License-Identifier: GPL-2.0
/* The unit's modprobe keeps its error to itself, so the cause is read from the host's files. */
#include "gwnatd/module_absence.h"

#include <limits.h>
#include <sys/utsname.h>
#include <unistd.h>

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
static bool is_built(const char *release)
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

static char *explain_not_built(const char *release)
{
	bool debian = exists("/etc/debian_version");

	if (kernel_has_file(release, "build/Makefile"))
		return xasprintf("the gwnat module is not built for Linux %s; if dkms status lists "
				 "no gwnat, install gwnat-dkms; then run: "
				 "dkms autoinstall && modprobe gwnat",
				 release);
	return xasprintf("the gwnat module is not built for Linux %s, whose headers are missing "
			 "(see dkms status); run: %s-%s && dkms autoinstall && modprobe gwnat",
			 release,
			 debian ? "apt-get install linux-headers" : "dnf install kernel-devel",
			 release);
}

char *module_explain_absence(void)
{
	const char *key = exists(UBUNTU_KEY) ? UBUNTU_KEY : DKMS_KEY;
	struct utsname kernel = { 0 };

	uname(&kernel);
	if (!is_built(kernel.release))
		return explain_not_built(kernel.release);
	if (!signatures_are_enforced())
		return xstrdup("the gwnat module is not loaded; run: modprobe gwnat");
	if (is_enrolled(key))
		return xstrdup("the gwnat module is not loaded, though Secure Boot has DKMS's key; "
			       "run: modprobe gwnat; if that rejects the key, rebuild with dkms");
	if (!exists(key))
		return xstrdup("the gwnat module is built, but " ENFORCED " and DKMS has no key; "
			       "install mokutil, reinstall gwnat-dkms, and see gwctl status again");
	return xasprintf("the gwnat module is built, but " ENFORCED "; enrol DKMS's key with: "
			 "mokutil --import %s, then reboot and choose Enroll MOK at the console",
			 key);
}
