/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What /etc/firewalld held when the bridge last took it in. The record is an object with a member
 * for each source: the file or files of one object, named by their path below the folder, less
 * ".xml". Each has the "hash" of its text and the "items" that it gave.
 */
#ifndef GWNAT_FIREWALLD_DBUS_SITE_RECORD_H
#define GWNAT_FIREWALLD_DBUS_SITE_RECORD_H

#include <jansson.h>

#include "base/file.h"

#define SOURCE_CONF "firewalld.conf"
#define SOURCE_DIRECT "direct"

/* The sources that are there now, each with its "hash", first "file" and "modified_usec". */
json_t *record_scan(struct error *error);
/* NULL if there is none yet, or after a complaint. */
json_t *record_read(struct error *error);
/* The caller publishes or discards @staged. */
int record_stage(struct staged_file *staged, const json_t *record, struct error *error);

#endif
