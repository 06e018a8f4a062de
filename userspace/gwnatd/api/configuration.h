/* SPDX-License-Identifier: GPL-2.0 */
/* Requests about the configuration as a whole. */
#ifndef GWNAT_GWNATD_API_CONFIGURATION_H
#define GWNAT_GWNATD_API_CONFIGURATION_H

#include "gwnatd/api/request.h"

extern const struct command configuration_commands[];

#endif
