/* SPDX-License-Identifier: GPL-2.0 */
/* Reads firewalld's two folders: all that they hold, or single objects. */
#ifndef GWNAT_FIREWALLD_XML_SITE_H
#define GWNAT_FIREWALLD_XML_SITE_H

#include "firewalld/xml/import.h"

/* NULL for a kind that has none. */
extern const char *const kind_folders[OBJECT_KIND_COUNT];

/* Makes the model's zones, policies and direct rules those of the two folders. */
void import_site(struct import *import);
/* Reads the object from the site's folder, or else the stock one. False if neither has it. */
bool import_named(struct import *import, enum object_kind kind, const char *name);
/* Reads what the object refers to and the model lacks; all of it, if @refresh. */
void import_references(struct import *import, const struct object *object, bool refresh);

#endif
