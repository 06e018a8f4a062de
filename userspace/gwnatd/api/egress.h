/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_API_EGRESS_H
#define GWNAT_GWNATD_API_EGRESS_H

#include "gwnatd/api/request.h"

extern const struct command egress_commands[];

#endif
