/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_API_BLOCKS_H
#define GWNAT_GWNATD_API_BLOCKS_H

#include "gwnatd/api/request.h"

extern const struct command blocks_commands[];

#endif
