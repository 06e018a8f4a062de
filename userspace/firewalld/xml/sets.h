/* SPDX-License-Identifier: GPL-2.0 */
/* The files of ipsets. */
#ifndef GWNAT_FIREWALLD_XML_SETS_H
#define GWNAT_FIREWALLD_XML_SETS_H

#include "firewalld/xml/import.h"
#include "firewalld/xml/xml.h"

bool import_set(struct import *import, struct object *set, const struct element_node *root);

#endif
