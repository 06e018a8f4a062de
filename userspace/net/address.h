/* SPDX-License-Identifier: GPL-2.0 */
/* IP and MAC addresses, prefixes, and addresses with a port. */
#ifndef GWNAT_NET_ADDRESS_H
#define GWNAT_NET_ADDRESS_H

#include <sys/socket.h>

#include "base/util.h"

#define ADDRESS_TEXT_MAX 52
#define ENDPOINT_TEXT_MAX (ADDRESS_TEXT_MAX + 8)

struct prefix {
	uint8_t family; /* AF_INET or AF_INET6; AF_PACKET for a MAC address */
	uint8_t length;
	uint8_t address[16]; /* host bits are zero */
};

/* A protocol without ports has 0. */
struct endpoint {
	struct prefix address;
	uint16_t port;
};

/* These return @text. */
const char *prefix_text(const struct prefix *prefix, char text[ADDRESS_TEXT_MAX]);
const char *endpoint_text(const struct endpoint *end, char text[ENDPOINT_TEXT_MAX]);
const char *address_port_text(const char *address, unsigned int port, char text[ENDPOINT_TEXT_MAX]);

/* One whole address, from its bytes. */
struct prefix prefix_of_address(int family, const void *address);
/* The network that an address lies in. */
struct prefix prefix_shortened(struct prefix prefix, unsigned int length);
/* An address of that network, other than its first where it has more. */
struct prefix address_within(const struct prefix *network);
/* IPv4 for what a server on an IPv6 socket logs as ::ffff:192.0.2.1. Any other stays as it is. */
struct prefix prefix_unmapped(struct prefix prefix);
bool prefix_contains(const struct prefix *outer, const struct prefix *inner);
bool prefix_is_unicast(const struct prefix *address);
/* Of the ranges that the internet does not route, and that sites number their own networks from. */
bool prefix_is_private(const struct prefix *address);
bool prefix_is_loopback(const struct prefix *address);
bool prefix_is_link_local(const struct prefix *prefix);

static inline bool prefix_is_address(const struct prefix *prefix)
{
	return prefix->length == (prefix->family == AF_INET ? 32 : 128);
}

static inline bool prefix_equal(const struct prefix *a, const struct prefix *b)
{
	return !memcmp(a, b, sizeof(*a));
}

#endif
