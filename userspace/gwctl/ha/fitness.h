/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_HA_FITNESS_H
#define GWNAT_GWCTL_HA_FITNESS_H

#include "gwctl/ha/group.h"

/* Each says why this host cannot carry the nodes' packets, or gives NULL. The caller frees it. */
char *unfitness(const struct group *group, int family);
char *any_unfitness(const struct group *group);
/* Such a member serves, but only for want of a better one. */
char *uplink_silence(const struct group *group);
/* Where the group is not known, this host's own packets stand for the nodes'. */
char *uplink_unfitness(const char *outside);

#endif
