/* SPDX-License-Identifier: GPL-2.0 */
/* The items of the [ha] section. */
#ifndef GWNAT_MODEL_HA_SYNTAX_H
#define GWNAT_MODEL_HA_SYNTAX_H

#include "model/value.h"

#define SHARE_PREFIXES_MAX 32

struct member {
	char name[NAME_LENGTH_MAX + 1];
	struct prefix address; /* on the sync link */
};

struct floating {
	struct prefix address;
	uint8_t subnet_length;
};

/* The nodes' router, and what the outside knows them by. */
struct floating_pair {
	struct floating inside, public;
};

/* Some nodes, and the addresses that move together to whichever member serves them. */
struct share {
	char member[NAME_LENGTH_MAX + 1]; /* who does, when all is well */
	struct floating_pair ipv4, ipv6; /* the second's addresses may be of family 0 */
	struct prefix nodes[SHARE_PREFIXES_MAX]; /* none of a family stands for all the others */
	size_t node_count;
};

/* NULL if the share has no addresses of that family. */
static inline const struct floating_pair *share_pair(const struct share *share, int family)
{
	const struct floating_pair *pair = family == AF_INET ? &share->ipv4 : &share->ipv6;

	return pair->inside.address.family ? pair : NULL;
}

/* It does not depend on the other shares, so members can be changed one after another. */
static inline uint8_t share_router_id(const struct share *share)
{
	return share->ipv4.inside.address.address[3];
}

bool parse_member(const char *input, struct parsed *out);
bool parse_share(const char *input, struct parsed *out);
bool parse_one_interface(const char *input, struct parsed *out);
bool parse_heartbeat(const char *input, struct parsed *out);
bool parse_refresh(const char *input, struct parsed *out);

#endif
