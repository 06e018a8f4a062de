/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_HA_STOCK_H
#define GWNAT_GWCTL_HA_STOCK_H

#include "base/util.h"

/* Whether a package installed this file, and nobody has changed it since. */
bool file_is_stock(const char *path);

#endif
