/* SPDX-License-Identifier: GPL-2.0 */
/* The requests "explain", "doctor" and "propose". */
#ifndef GWNAT_GWNATD_API_ADVICE_H
#define GWNAT_GWNATD_API_ADVICE_H

#include "gwnatd/api/request.h"

extern const struct command advice_commands[];

#endif
