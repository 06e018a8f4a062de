/* SPDX-License-Identifier: GPL-2.0 */
/* Remarks about something that is allowed, but may not be what was meant. */
#ifndef GWNAT_BASE_WARNINGS_H
#define GWNAT_BASE_WARNINGS_H

#include <jansson.h>

#include "base/util.h"

/* Adds a sentence to a JSON array, unless the array has it already or is full. */
void warnings_add(json_t *warnings, const char *format, ...) PRINTF(2, 3);
bool warnings_are_full(const json_t *warnings);

#endif
