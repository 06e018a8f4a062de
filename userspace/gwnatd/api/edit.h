/* SPDX-License-Identifier: GPL-2.0 */
/* The verbs that change zones, policies, services, sets and the settings. */
#ifndef GWNAT_GWNATD_API_EDIT_H
#define GWNAT_GWNATD_API_EDIT_H

#include "gwnatd/api/request.h"

extern const struct command edit_commands[];

#endif
