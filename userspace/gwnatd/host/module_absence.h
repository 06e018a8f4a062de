/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_HOST_MODULE_ABSENCE_H
#define GWNAT_GWNATD_HOST_MODULE_ABSENCE_H

#include <stdbool.h>

#include "base/util.h"

/* Why gwnat.ko is not loaded, as the host's files stand now. */
struct absence {
	char *cause;
	char *cure; /* a shell command */
	bool untrusted; /* for want of a signature */
};

/* @release names a kernel, as uname -r does. */
bool module_is_built(const char *release);
struct absence module_absence(const char *release);
void absence_free(struct absence *absence);

#endif
