/* SPDX-License-Identifier: GPL-2.0 */
/* The state of one import, from firewalld's files to a model. */
#ifndef GWNAT_FIREWALLD_XML_IMPORT_H
#define GWNAT_FIREWALLD_XML_IMPORT_H

#include <jansson.h>

#include "model/model.h"

#define FIREWALLD_SITE "/etc/firewalld"
#define FIREWALLD_STOCK "/usr/lib/firewalld"
/* What the bridge knows of the site's folder, and a file as old as the last import of it. */
#define RECORD_PATH "/var/lib/gwnat/firewalld-files.json"
#define IMPORT_MARK_PATH "/var/lib/gwnat/firewalld-imported"

struct import {
	const char *site, *stock; /* the two folders */
	struct model *model;
	/* Both hold objects with "message" and, where they apply, "file" and "line". */
	json_t *left_out; /* what could not be translated */
	json_t *notes; /* where gwnat will act otherwise, or firewalld did not do as it was told */

	const char *file; /* being read */
	json_t *files; /* the file of each object that was read, by its title */
	bool for_bridge; /* so titles and long descriptions are kept, and every file must be usable */
	enum item_id culprit; /* the kind of the first thing left out, if it was an item; or 0 */
	bool uses_iptables, is_old; /* its back end; a release before 1.0 */
};

/* The import edits @model, which stays the caller's. */
struct import import_begin(struct model *model, const char *site, const char *stock);
void import_end(struct import *import);

#endif
