/* SPDX-License-Identifier: GPL-2.0 */
/* Files that gwctl reads for the daemon, which may not see them. */
#ifndef GWNAT_GWCTL_COMMON_INPUT_H
#define GWNAT_GWCTL_COMMON_INPUT_H

#include <jansson.h>

#include "base/error.h"
#include "model/item_kinds.h"

/* The path "-" is standard input. Returns NULL on error. */
char *input_text(const char *path, struct error *error);
/* These two print their complaints. */
char *read_input(const char *path);
/* Appends a set's entries. Returns an exit status. */
int read_entries(const char *path, enum item_id id, json_t *entries);

#endif
