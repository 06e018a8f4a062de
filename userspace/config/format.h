/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_CONFIG_FORMAT_H
#define GWNAT_CONFIG_FORMAT_H

#include "model/model.h"

/*
 * In format 1, which is also that of a file that names none, every policy that covers a pair of
 * zones takes the place of cluster-out there. In format 2, only an allow-list does.
 */
#define CONFIG_FORMAT 2

/* Gives a valid model that was read in format 1 the items that make it mean the same now. */
void migrate_from_format_1(struct model *model);
/* Whether the two formats would read some policy of it differently, but for those items. */
bool format_matters(const struct model *model);

#endif
