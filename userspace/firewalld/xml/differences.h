/* SPDX-License-Identifier: GPL-2.0 */
/* Where the same zones mean something else in gwnat, or did in firewalld before 1.0. */
#ifndef GWNAT_FIREWALLD_XML_DIFFERENCES_H
#define GWNAT_FIREWALLD_XML_DIFFERENCES_H

#include "firewalld/xml/import.h"

void import_note_differences(struct import *import);

#endif
