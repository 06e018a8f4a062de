/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_APPLY_CLEANUP_H
#define GWNAT_GWNATD_APPLY_CLEANUP_H

#include "gwnatd/host/host.h"
#include "gwnatd/store/kept_file.h"

/* Takes all of gwnat out of the kernel. */
int kernel_cleanup(struct host *host, const struct kept_file *sysctls, struct error *error);

#endif
