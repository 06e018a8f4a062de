/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_SUPPLEMENT_H
#define GWNAT_MODEL_SUPPLEMENT_H

/* What bears on the rules, but is not in the configuration. No reload or apply discards it. */
#include <jansson.h>

#include "model/model.h"
#include "net/address_list.h"

/* Copies share the members, which are replaced and never edited. */
struct supplement {
	json_t *hosts; /* an array of addresses for each host list */
	json_t *grants; /* each has "set", "label", "hosts", "nodes", "since_usec" and perhaps "expires", in seconds since 1970 */
};

struct supplement supplement_new(void);
struct supplement supplement_copy(const struct supplement *supplement);
void supplement_clear(struct supplement *supplement);
bool supplement_equal(const struct supplement *a, const struct supplement *b);

/* Gives @model addresses in place of its host lists, and gives its sets what they are supplied. */
void model_supplement(struct model *model, const struct supplement *supplement);

/* Adds an array of addresses and prefixes, as text. The list is then unsorted. */
void address_list_add_json(struct address_list *list, const json_t *addresses);
bool addresses_cover(const json_t *addresses, const struct prefix *address);

#endif
