/* SPDX-License-Identifier: GPL-2.0 */
/* Changes the kernel's settings. */
#ifndef GWNAT_GWNATD_APPLY_SYSCTLS_H
#define GWNAT_GWNATD_APPLY_SYSCTLS_H

#include "gwnatd/store/kept_file.h"

typedef bool sysctl_filter_fn(const char *name, const void *context);

/* Each notes, or uses, the values that the daemon found. @found lists them for gwnatd --cleanup. */
void sysctl_change(struct kept_file *found, const char *name, int value);
void sysctl_restore(const struct kept_file *found, const char *name);
/* Leaves those for which @spares says so. */
int sysctls_restore(const struct kept_file *found, sysctl_filter_fn *spares, const void *context,
		    struct error *error);
/* Notes nothing. Returns -1 with errno on failure. */
int sysctl_write(const char *name, int value);

#endif
