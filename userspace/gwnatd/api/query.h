/* SPDX-License-Identifier: GPL-2.0 */
/* The verbs that look at zones, policies, services, sets and the settings. */
#ifndef GWNAT_GWNATD_API_QUERY_H
#define GWNAT_GWNATD_API_QUERY_H

#include "gwnatd/api/request.h"

extern const struct command query_commands[];

#endif
