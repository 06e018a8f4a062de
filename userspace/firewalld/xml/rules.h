/* SPDX-License-Identifier: GPL-2.0 */
/* A rich rule's XML has the words of its text. */
#ifndef GWNAT_FIREWALLD_XML_RULES_H
#define GWNAT_FIREWALLD_XML_RULES_H

#include "firewalld/xml/import.h"
#include "firewalld/xml/xml.h"

/* gwnat also takes such as 10/min and 1/d. */
bool import_is_limit(const char *limit);
void import_rich_rule(struct import *import, struct object *object,
		      const struct element_node *rule);
/* A port, a range or a name from /etc/services. Returns @text. */
const char *import_ports(const char *ports, char text[VALUE_TEXT_MAX]);
const char *import_protocol(const char *name, char text[VALUE_TEXT_MAX]);

#endif
