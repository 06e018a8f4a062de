/* SPDX-License-Identifier: GPL-2.0 */
/* What the readers of firewalld's files share. */
#ifndef GWNAT_FIREWALLD_XML_FILES_H
#define GWNAT_FIREWALLD_XML_FILES_H

#include <glob.h>

#include "config/line.h"
#include "firewalld/xml/import.h"
#include "firewalld/xml/xml.h"

/* The caller frees it with globfree(). */
glob_t import_glob(const char *folder, const char *pattern);
/* The same, where the pattern continues a name. */
glob_t import_glob_stem(const char *stem, const char *pattern);
/* The root of import->file, or NULL after a report. */
struct element_node *import_document(struct import *import, const char *root);

/* For the files with lines of KEY=VALUE. */
bool import_is_off(const char *value);
/* Why a program that is stricter than line_next() does not take the line's key for @key; or NULL. */
const char *import_misspelling(const struct line *line, const char *key);

#endif
