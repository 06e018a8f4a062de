/* SPDX-License-Identifier: GPL-2.0 */
/* Changes the kernel's settings. */
#ifndef GWNAT_GWNATD_APPLY_SYSCTLS_H
#define GWNAT_GWNATD_APPLY_SYSCTLS_H

#include "gwnatd/store/kept_file.h"

/* Each notes, or uses, the values that the daemon found. @found lists them for gwnatd --cleanup. */
void sysctl_change(struct kept_file *found, const char *name, int value);
void sysctl_restore(const struct kept_file *found, const char *name);
int sysctls_restore(const struct kept_file *found, struct error *error);

#endif
