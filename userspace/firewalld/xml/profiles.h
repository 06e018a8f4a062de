/* SPDX-License-Identifier: GPL-2.0 */
/* NetworkManager and ifcfg files hold an interface's zone, in place of the zone's own file. */
#ifndef GWNAT_FIREWALLD_XML_PROFILES_H
#define GWNAT_FIREWALLD_XML_PROFILES_H

#include "firewalld/xml/import.h"

void import_profiles(struct import *import);

#endif
