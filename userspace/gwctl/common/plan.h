/* SPDX-License-Identifier: GPL-2.0 */
/* Prints what --check has found. */
#ifndef GWNAT_GWCTL_COMMON_PLAN_H
#define GWNAT_GWCTL_COMMON_PLAN_H

#include <jansson.h>

#include "base/util.h"

/* A line for each of @differences, and one for the rest of @count. */
void print_differences_of(FILE *out, const json_t *differences, json_int_t count);
/* All of it; or only what follows from its differences. A NULL @plan prints nothing. */
void print_plan(FILE *out, const json_t *plan);
void print_plan_effects(FILE *out, const json_t *plan);

#endif
