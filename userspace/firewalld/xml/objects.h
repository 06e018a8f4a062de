/* SPDX-License-Identifier: GPL-2.0 */
/* The files of zones, policies and services. */
#ifndef GWNAT_FIREWALLD_XML_OBJECTS_H
#define GWNAT_FIREWALLD_XML_OBJECTS_H

#include "firewalld/xml/import.h"

/* Says so, if the interface is an alias such as eth0:1. */
bool import_skips_label(struct import *import, unsigned int line, const char *interface);
/* Reads import->file into @object. Returns false if there is nothing to keep. */
bool import_object(struct import *import, struct object *object);

#endif
