/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NET_ICMP_H
#define GWNAT_NET_ICMP_H

#include <sys/socket.h>

#include "base/util.h"

struct icmp_message {
	int type; /* -1 where the family has no such message */
	int code; /* -1 for any */
};

struct icmp_type {
	const char *name;
	struct icmp_message ipv4, ipv6;
};

/* An answer to a rejected packet. */
struct reject_type {
	const char *name;
	int family; /* 0 for either */
	int code; /* of "destination unreachable"; -1 for a TCP reset */
};

static inline const struct icmp_message *icmp_message(const struct icmp_type *icmp, int family)
{
	const struct icmp_message *message = family == AF_INET ? &icmp->ipv4 : &icmp->ipv6;

	return message->type < 0 ? NULL : message;
}

/* NULL past the last. */
const struct icmp_type *icmp_type_at(size_t index);
/* @family may be 0. Returns NULL if there is none. */
const struct reject_type *reject_type_named(const char *name, int family);

#endif
