/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_HA_TRACK_H
#define GWNAT_GWCTL_HA_TRACK_H

#include "gwctl/ha/group.h"

/* keepalived adds its number to the priority of the share with this VRRP ID. */
#define BONUS_FILE "/run/gwnat-share-%u"

/* Sets this member's priorities. Says why it must hold no share at all, or gives NULL. */
char *track_standing(const struct group *group);
/* Why it lacked copies for a takeover when that last ran, or NULL. The caller frees either. */
char *tracked_lag(const struct group *group);

#endif
