/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_HA_H
#define GWNAT_MODEL_HA_H

/* A group of gateways. keepalived moves its addresses, and conntrackd copies its connections. */

#include "model/ha_syntax.h"
#include "model/object.h"

#define MEMBERS_MAX 16
#define SHARES_MAX 64

#define SYNC_PORT 3780
#define SYNC_GROUP "225.0.0.50"
#define VRRP_GROUP "224.0.0.18"
#define IPPROTO_VRRP_ADVERT 112

static inline bool ha_is_on(const struct object *ha)
{
	return object_has_any(ha, ITEM_MEMBER);
}

/* The share's own member has the highest; then come the others, round the circle of their names. */
int share_priority(const struct object *ha, const struct share *share, const char *member);

#endif
