/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_API_GRANTS_H
#define GWNAT_GWNATD_API_GRANTS_H

#include "gwnatd/api/request.h"

extern const struct command grants_commands[];

#endif
