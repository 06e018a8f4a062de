/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_HA_SECTION_H
#define GWNAT_GWCTL_HA_SECTION_H

#include <jansson.h>

#include "model/object.h"

/* Prints [ha] as comments of keepalived's file. */
void section_embed(FILE *out, const struct object *ha);

/* Each gives [ha] as group_init() takes it, which is empty if the file has none. */
json_t *section_embedded(const char *keepalived_file);
json_t *section_saved(const char *gwnat_file);

#endif
