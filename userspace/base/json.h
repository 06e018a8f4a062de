/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the members of a JSON object. */
#ifndef GWNAT_BASE_JSON_H
#define GWNAT_BASE_JSON_H

#include <jansson.h>

#include "base/util.h"

/* A member's text; "" if it is absent or is not a string. */
const char *json_text(const json_t *object, const char *key);
bool json_flag(const json_t *object, const char *key);
json_int_t json_count(const json_t *object, const char *key);

#endif
