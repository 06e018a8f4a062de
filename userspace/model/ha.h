/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_HA_H
#define GWNAT_MODEL_HA_H

/* A group of gateways. keepalived moves its addresses, and conntrackd copies its connections. */

#include "model/model.h"

#define MEMBERS_MAX 16
#define SHARES_MAX 64
#define SHARE_PREFIXES_MAX 32

#define SYNC_PORT 3780
#define SYNC_GROUP "225.0.0.50"
#define VRRP_GROUP "224.0.0.18"
#define IPPROTO_VRRP_ADVERT 112

struct member {
	char name[NAME_LENGTH_MAX + 1];
	struct prefix address; /* on the sync link */
};

struct floating {
	struct prefix address;
	uint8_t subnet_length;
};

/* Some nodes, and the two addresses that move together to whichever member serves them. */
struct share {
	char member[NAME_LENGTH_MAX + 1]; /* who does, when all is well */
	struct floating inside, public;
	struct prefix nodes[SHARE_PREFIXES_MAX];
	size_t node_count; /* 0 stands for all that no other share has */
};

bool parse_member(const char *input, struct parsed *out);
bool parse_share(const char *input, struct parsed *out);
bool parse_one_interface(const char *input, struct parsed *out);
bool parse_heartbeat(const char *input, struct parsed *out);
bool parse_refresh(const char *input, struct parsed *out);

/* ha_validate.c */
void ha_validate(const struct model *model, struct error *error);

static inline bool ha_is_on(const struct object *ha)
{
	return object_has_any(ha, ITEM_MEMBER);
}

/* It does not depend on the other shares, so members can be changed one after another. */
static inline uint8_t share_router_id(const struct share *share)
{
	return share->inside.address.address[3];
}

/* The share's own member has the highest; then come the others, round the circle of their names. */
int share_priority(const struct object *ha, const struct share *share, const char *member);

#endif
