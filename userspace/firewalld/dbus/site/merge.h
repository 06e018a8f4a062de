/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lays a changed source of /etc/firewalld over a model. The object gets all that the source lists,
 * and loses what it listed before and no longer does. The rest came from gwctl or firewall-cmd,
 * which write no XML, so whoever wrote the file could not see it; it stays.
 */
#ifndef GWNAT_FIREWALLD_DBUS_SITE_MERGE_H
#define GWNAT_FIREWALLD_DBUS_SITE_MERGE_H

#include <jansson.h>

#include "firewalld/dbus/call.h"

/* What the source gives, for the record, even if it is faulty. */
json_t *merge_items_of(struct call *call, const char *name);
/*
 * @old and @now are records. Those sources of @now that have no "items" yet are the changed ones,
 * and get them.
 */
bool merge_sources(struct call *call, struct model *model, json_t *old, json_t *now);

#endif
