/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_SUPPLEMENT_H
#define GWNAT_MODEL_SUPPLEMENT_H

/* What bears on the rules, but is not in the configuration. No reload or apply discards it. */
#include <jansson.h>

#include "model/model.h"
#include "net/address_list.h"

/* What a set's file held when it was last good. */
struct feed {
	char *path;
	struct object *entries;
	char *failure; /* why the file could not be used at the last try, or NULL */
	time_t modified; /* of the file that gave the entries; 0 if that is not known */
};

/* Copies share the members, which are replaced and never edited. */
struct supplement {
	json_t *hosts; /* an array of addresses for each host list */
	/* Each record of these two may have "expires", in seconds since 1970. */
	json_t *grants; /* with "set", "label", "hosts", "nodes" and "since_usec" */
	json_t *blocks; /* with "what", "user", "reason", "all", and "addresses" or "set" */
	struct dict feeds; /* by path */
};

struct supplement supplement_new(void);
struct supplement supplement_copy(const struct supplement *supplement);
void supplement_clear(struct supplement *supplement);
bool supplement_equal(const struct supplement *a, const struct supplement *b);
/* Adds a copy of @feed, in place of any of that path. */
void supplement_put_feed(struct supplement *supplement, const struct feed *feed);
void supplement_drop_feeds(struct supplement *supplement);

/* Gives @model addresses in place of its host lists, and gives its sets what they are supplied. */
void model_supplement(struct model *model, const struct supplement *supplement);

/* Adds an array of addresses and prefixes, as text. The list is then unsorted. */
void address_list_add_json(struct address_list *list, const json_t *addresses);
bool addresses_cover(const json_t *addresses, const struct prefix *address);

#endif
