/* SPDX-License-Identifier: GPL-2.0 */
/* direct.xml */
#ifndef GWNAT_FIREWALLD_XML_DIRECT_H
#define GWNAT_FIREWALLD_XML_DIRECT_H

#include "firewalld/xml/import.h"

void import_direct_rules(struct import *import);

#endif
