/* SPDX-License-Identifier: GPL-2.0 */
/* firewalld.conf. Its settings are separate, so only those whose value has changed count. */
#ifndef GWNAT_FIREWALLD_DBUS_SITE_CONF_H
#define GWNAT_FIREWALLD_DBUS_SITE_CONF_H

#include <jansson.h>

#include "firewalld/dbus/call.h"

/* The file's values by key. */
json_t *conf_read(struct call *call);
/* Makes the changes from @old to @now in the model. Either may lack any key. */
bool conf_merge(struct call *call, struct model *model, const json_t *old, const json_t *now);

#endif
