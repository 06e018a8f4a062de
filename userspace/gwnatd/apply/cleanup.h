/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_APPLY_CLEANUP_H
#define GWNAT_GWNATD_APPLY_CLEANUP_H

#include "gwnatd/host/host.h"
#include "gwnatd/store/store.h"

/* Takes all of gwnat out of the kernel. Forwarding stays on for a firewall that has taken over. */
int kernel_cleanup(struct host *host, const struct store *store, struct error *error);

#endif
