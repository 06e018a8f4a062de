/* SPDX-License-Identifier: GPL-2.0 */
/* The request "status". */
#ifndef GWNAT_GWNATD_API_STATUS_H
#define GWNAT_GWNATD_API_STATUS_H

#include "gwnatd/api/request.h"

extern const struct command status_commands[];

#endif
