/* SPDX-License-Identifier: GPL-2.0 */
/* Reports about the file being read. Line 0 means that there is none. */
#ifndef GWNAT_FIREWALLD_XML_REPORT_H
#define GWNAT_FIREWALLD_XML_REPORT_H

#include "firewalld/xml/import.h"

void import_leave_out(struct import *import, unsigned int line, const char *format, ...)
	PRINTF(3, 4);
void import_note(struct import *import, unsigned int line, const char *format, ...) PRINTF(3, 4);
/* Adds one value, or reports why it cannot. */
void import_item(struct import *import, struct object *object, enum item_id id, unsigned int line,
		 const char *format, ...) PRINTF(5, 6);

#endif
