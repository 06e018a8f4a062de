/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_ROUTE_H
#define GWNAT_MODEL_ROUTE_H

#include "model/value.h"

/* Takes the words of "ip route". A bare prefix parses too, for deleting. */
bool parse_route(const char *input, struct parsed *out);

#endif
