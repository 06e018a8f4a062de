/* SPDX-License-Identifier: GPL-2.0 */
/* The requests "connections" and "kill". */
#ifndef GWNAT_GWNATD_API_CONNECTIONS_H
#define GWNAT_GWNATD_API_CONNECTIONS_H

#include "gwnatd/api/request.h"

extern const struct command connections_commands[];

#endif
