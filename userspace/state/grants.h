/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_STATE_GRANTS_H
#define GWNAT_STATE_GRANTS_H

/* Nodes that are in a set for the life of a job. No array is edited: each function makes a new one. */
#include "model/supplement.h"

#define GRANTS_MAX 10000
#define GRANTED_NODES_MAX 250000

bool parse_label(const char *input, struct parsed *out);

bool grant_is_same(const json_t *a, const json_t *b);
/* A grant of the same set and label gains the nodes, and takes the new time. NULL past a limit. */
json_t *grants_with(const json_t *grants, const json_t *grant, struct error *error);
json_t *grants_without(const json_t *grants, const char *label);
/* Adds the nodes of the grants in @before that @after lacks. */
void grants_find_ended(const json_t *before, const json_t *after, struct address_list *nodes);

#endif
