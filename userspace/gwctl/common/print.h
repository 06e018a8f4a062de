/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the parts of the daemon's answers that several commands show. */
#ifndef GWNAT_GWCTL_COMMON_PRINT_H
#define GWNAT_GWCTL_COMMON_PRINT_H

#include <jansson.h>

#include "gwctl/common/table.h"
#include "model/item_kinds.h"

#define JSON_PRECISION JSON_REAL_PRECISION(12)

void print_json(const json_t *json);
void print_joined(const json_t *strings, const char *separator);
/* One line for each item that @object has. */
void print_items(const json_t *object, enum object_kind kind);
/* Without a line break. */
void print_difference(FILE *out, const json_t *difference);
/* Adds a cell with the row's members KEY, KEY_port and KEY_name. */
void add_endpoint_cell(struct table *table, const json_t *row, const char *key);
/* Turns each row's "expires" from seconds into ISO 8601. The second is for such a row. */
void spell_expiries(json_t *rows);
void add_expiry_cell(struct table *table, const json_t *row);

#endif
