/* SPDX-License-Identifier: GPL-2.0 */
/* Egress filters that send what came in by one interface through an ifb device, and those devices. */
#ifndef GWNAT_NETLINK_DETOUR_H
#define GWNAT_NETLINK_DETOUR_H

#include <net/if.h>

#include "netlink/socket.h"

struct detour {
	char from[IFNAMSIZ];
	unsigned int through; /* 0 once the device has gone */
};

/* @detour is NULL for a filter, or a part of one, that is something else. */
typedef void filter_fn(uint16_t preference, const struct detour *detour, void *context);

/* The filters of the device's clsact qdisc. @hook is TC_H_MIN_INGRESS or TC_H_MIN_EGRESS. */
int filters_read(struct netlink *netlink, unsigned int device, uint32_t hook, filter_fn *receive,
		 void *context);
int detour_add(struct netlink *netlink, unsigned int device, uint16_t preference,
	       const struct detour *detour);
/* All that have that preference. */
int detours_delete(struct netlink *netlink, unsigned int device, uint16_t preference);

int ifb_add(struct netlink *netlink, const char *name);
/* It gets no IPv6 address. */
int ifb_bring_up(struct netlink *netlink, const char *name);
int ifb_delete(struct netlink *netlink, const char *name);

#endif
