/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_HA_H
#define GWNAT_MODEL_HA_H

/* A group of gateways. keepalived moves its addresses, and conntrackd copies its connections. */

#include "model/ha_syntax.h"
#include "model/object.h"

#define MEMBERS_MAX 16
#define SHARES_MAX 64

#define SYNC_PORT 3780
#define NAMES_PORT (SYNC_PORT + 1) /* where the members' gwnatd tell each other of DNS answers */
#define SYNC_GROUP "225.0.0.50"
#define VRRP_GROUP "224.0.0.18"
#define IPPROTO_VRRP_ADVERT 112

static inline bool ha_is_on(const struct object *ha)
{
	return object_has_any(ha, ITEM_MEMBER);
}

/* A member's claim to a share, weakest first. Its VRRP priority tells the others. */
enum standing {
	STANDING_STOPPED, /* its conntrackd does not answer */
	STANDING_BEHIND, /* it may lack copies */
	STANDING_STOPGAP, /* it holds the share, for want of a member that is in step */
	STANDING_IN_STEP,
	/* It holds the share, and has connections that the others may lack. */
	STANDING_SETTLED, /* it came without copies, but has served for a while */
	STANDING_KEEPER, /* it has been in step, so it has the older connections too */
	STANDING_COUNT
};

/* Of equal standing, the share's own member comes first; then the others, round their names. */
int share_priority(const struct object *ha, const struct share *share, const char *member,
		   enum standing standing);

bool share_floats(const struct share *share, const struct prefix *address);
/* Whether it names no prefix of that family, and so serves the nodes that no other share does. */
bool share_takes_the_rest(const struct share *share, int family);
/* NULL if the node is in none. */
const struct share *share_of_node(const struct object *ha, const struct prefix *node);
bool ha_has_ipv6(const struct object *ha);

#endif
