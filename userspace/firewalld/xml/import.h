/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_IMPORT_IMPORT_H
#define GWNAT_IMPORT_IMPORT_H

/* From firewalld's files to a model. */

#include <glob.h>
#include <jansson.h>

#include "config/line.h"
#include "firewalld/xml/xml.h"
#include "model/model.h"

#define FIREWALLD_SITE "/etc/firewalld"
#define FIREWALLD_STOCK "/usr/lib/firewalld"

struct import {
	const char *site, *stock; /* the two folders */
	struct model *model;
	/* Both hold objects with "message" and, where they apply, "file" and "line". */
	json_t *left_out; /* what could not be translated */
	json_t *notes; /* where gwnat will act otherwise, or firewalld did not do as it was told */

	const char *file; /* being read */
	json_t *files; /* the file of each object that was read, by its title */
	bool uses_iptables, is_old; /* its back end; a release before 1.0 */
};

/* report.c: the import edits @model, which stays the caller's. Line 0 means that there is none. */
struct import import_begin(struct model *model, const char *site, const char *stock);
void import_end(struct import *import);
void leave_out(struct import *import, unsigned int line, const char *format, ...) PRINTF(3, 4);
void note(struct import *import, unsigned int line, const char *format, ...) PRINTF(3, 4);
/* Adds one value, or reports why it cannot. */
void import_item(struct import *import, struct object *object, enum item_id id, unsigned int line,
		 const char *format, ...) PRINTF(5, 6);
bool is_off(const char *value);
/* Why a program that is stricter than line_next() does not take the line's key for @key; or NULL. */
const char *misspelling(const struct line *line, const char *key);
/* The caller frees it with globfree(). */
glob_t files_in(const char *folder, const char *pattern);
/* The root of import->file, or NULL after a report. */
struct element_node *import_document(struct import *import, const char *root);

/* site.c: makes the model's zones, policies and direct rules those of the two folders. */
void import_site(struct import *import);

/* objects.c */
/* Says so, if the interface is an alias such as eth0:1. */
bool import_skips_label(struct import *import, unsigned int line, const char *interface);
/* Reads import->file into @object. Returns false if there is nothing to keep. */
bool import_object(struct import *import, struct object *object);
/* Whether either folder has the object's file. */
bool import_has(const struct import *import, enum object_kind kind, const char *name);
/* Reads the object from the site's folder, or else the stock one. False if neither has it. */
bool import_named(struct import *import, enum object_kind kind, const char *name);
/* Reads what the object refers to and the model lacks; all of it, if @refresh. */
void import_references(struct import *import, const struct object *object, bool refresh);

/* rules.c */
/* gwnat also takes such as 10/min and 1/d. */
bool is_firewalld_limit(const char *limit);
void import_rich_rule(struct import *import, struct object *object,
		      const struct element_node *rule);
/* A port, a range or a name from /etc/services. Returns @text. */
const char *import_ports(const char *ports, char text[VALUE_TEXT_MAX]);
const char *import_protocol(const char *name, char text[VALUE_TEXT_MAX]);

/* sets.c */
bool import_set(struct import *import, struct object *set, const struct element_node *root);
/* direct.c */
void import_direct_rules(struct import *import);
/* profiles.c */
void import_profiles(struct import *import);
/* differences.c */
void note_differences(struct import *import);

#endif
