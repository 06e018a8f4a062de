/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_API_FEEDS_H
#define GWNAT_GWNATD_API_FEEDS_H

#include "gwnatd/api/request.h"

extern const struct command feeds_commands[];

/* An array with the state of each running set that has a file. */
json_t *feeds_to_json(const struct gateway *gateway);

#endif
