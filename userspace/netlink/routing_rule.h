/* SPDX-License-Identifier: GPL-2.0 */
/* The rules of "ip rule", as far as they go by a mark. */
#ifndef GWNAT_NETLINK_ROUTING_RULE_H
#define GWNAT_NETLINK_ROUTING_RULE_H

#include "netlink/socket.h"

/* Compared as bytes, so it has no holes. */
struct routing_rule {
	uint32_t family, preference;
	uint32_t mark, mask, inverted;
	uint32_t table;
	uint32_t suppressed; /* routes of this prefix length or less do not count; 0 if all do */
};

typedef void routing_rule_fn(const struct routing_rule *rule, uint8_t protocol, void *context);

int routing_rules_read(struct netlink *netlink, routing_rule_fn *receive, void *context);
/* These are for rules of ROUTE_PROTOCOL_GWNAT. */
int routing_rule_add(struct netlink *netlink, const struct routing_rule *rule);
int routing_rule_delete(struct netlink *netlink, const struct routing_rule *rule);

#endif
