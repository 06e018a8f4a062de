/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of connections, in the form that the module takes. uapi/gwnat.h has the struct. */
#ifndef GWNAT_NET_SCOPE_H
#define GWNAT_NET_SCOPE_H

#include "base/util.h"
#include "net/address.h"
#include "uapi/gwnat.h"

#define KINDS_IPV4 (BIT(GWNAT_KIND_IPV6_SHIFT) - 1)
#define KINDS_IPV6 (KINDS_IPV4 << GWNAT_KIND_IPV6_SHIFT)
#define KINDS_ALL (KINDS_IPV4 | KINDS_IPV6)
#define KINDS_UNANSWERED \
	(GWNAT_KIND_UNANSWERED_UDP | GWNAT_KIND_UNANSWERED_UDP << GWNAT_KIND_IPV6_SHIFT)

/* A union of scopes. When it is full, the last one grows to take in what is added. */
struct scopes {
	size_t count;
	struct gwnat_scope list[GWNAT_SCOPES_MAX];
};

/* Every connection of those kinds. */
struct gwnat_scope scope_of_kinds(uint32_t kinds);
bool scope_contains(const struct gwnat_scope *outer, const struct gwnat_scope *inner);
void scopes_add(struct scopes *scopes, const struct gwnat_scope *scope);

/* Each narrows one end, and returns false if nothing is left of it. */
bool scope_keep_addresses(struct gwnat_scope_end *end, const uint8_t first[16],
			  const uint8_t last[16]);
bool scope_keep_prefix(struct gwnat_scope_end *end, const struct prefix *prefix);
bool scope_keep_ports(struct gwnat_scope_end *end, uint16_t first, uint16_t last);
/* The names that begin with these @length bytes, which may include the terminator. */
bool scope_keep_interfaces(struct gwnat_scope_end *end, const char *name, size_t length);
bool scope_keep_ifindex(struct gwnat_scope_end *end, uint32_t ifindex);

#endif
