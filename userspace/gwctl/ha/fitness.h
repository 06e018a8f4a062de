/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_HA_FITNESS_H
#define GWNAT_GWCTL_HA_FITNESS_H

#include "base/util.h"

/* Why this host must not hold the addresses, or NULL. It needs no daemon. */
const char *unfitness(const char *outside);

#endif
