/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_STARTUP_H
#define GWNAT_GWNATD_STARTUP_H

#include "gwnatd/transaction.h"

/*
 * Applies the first configuration: the file, or else the last one that applied, or else a way in.
 * What the last daemon of this boot had running and not saved goes on.
 */
int gateway_start(struct gateway *gateway, struct error *error);

#endif
