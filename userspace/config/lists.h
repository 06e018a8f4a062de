/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_CONFIG_LISTS_H
#define GWNAT_CONFIG_LISTS_H

/* Files that list addresses or names, written as the public block lists are. */
#include "model/object.h"

/*
 * Adds each value of @text to @set, as an ITEM_ENTRY or an ITEM_NAME. A range of addresses becomes
 * prefixes. A complaint names its line, if @error names a file.
 */
int list_parse(struct object *set, enum item_id id, const char *text, struct error *error);

#endif
