/* SPDX-License-Identifier: GPL-2.0 */
/* Requests about earlier versions of the saved configuration. */
#ifndef GWNAT_GWNATD_API_HISTORY_H
#define GWNAT_GWNATD_API_HISTORY_H

#include "gwnatd/api/request.h"

extern const struct command history_commands[];

/* The figures that status gives. */
json_t *history_summary(const struct versions *versions);

#endif
