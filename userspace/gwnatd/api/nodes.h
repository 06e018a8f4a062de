/* SPDX-License-Identifier: GPL-2.0 */
/* The request "nodes". */
#ifndef GWNAT_GWNATD_API_NODES_H
#define GWNAT_GWNATD_API_NODES_H

#include "gwnatd/api/request.h"

extern const struct command nodes_commands[];

#endif
