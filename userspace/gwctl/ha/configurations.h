/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_HA_CONFIGURATIONS_H
#define GWNAT_GWCTL_HA_CONFIGURATIONS_H

#include "gwctl/ha/group.h"

/* The caller frees the text. */
char *keepalived_configuration(const struct group *group);
char *conntrackd_configuration(const struct group *group);

#endif
