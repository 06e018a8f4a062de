/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMON_DURATION_H
#define GWNAT_GWCTL_COMMON_DURATION_H

#include <jansson.h>

#include "base/util.h"

/* Seconds, or such as 1h30m. Returns 0 for anything else. */
unsigned long read_duration(const char *text);
void print_duration(json_int_t seconds);

#endif
