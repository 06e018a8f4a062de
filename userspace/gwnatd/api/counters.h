/* SPDX-License-Identifier: GPL-2.0 */
/* The request "counters". */
#ifndef GWNAT_GWNATD_API_COUNTERS_H
#define GWNAT_GWNATD_API_COUNTERS_H

#include "gwnatd/api/request.h"

extern const struct command counters_commands[];

#endif
