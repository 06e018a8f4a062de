/* SPDX-License-Identifier: GPL-2.0 */
/* Queueing disciplines. Rates are in bytes a second, and sizes in bytes. */
#ifndef GWNAT_NETLINK_QDISC_H
#define GWNAT_NETLINK_QDISC_H

#include <linux/pkt_sched.h>

#include "netlink/socket.h"

/* Where a qdisc or a class is. */
struct tc_place {
	unsigned int device;
	uint32_t parent, handle;
};

struct qdisc {
	struct tc_place place;
	const char *kind;
	struct tc_stats stats;
};

typedef void qdisc_fn(const struct qdisc *qdisc, void *context);

int qdiscs_read(struct netlink *netlink, qdisc_fn *receive, void *context);

/* Starts a request about a qdisc, a class or a filter. */
struct nlmsghdr *tc_start(struct netlink_request *request, uint16_t type, uint16_t flags,
			  struct tc_place place, const char *kind);

/*
 * These take the place of a default qdisc, or change one that has their handle. Any other stays,
 * and they give -EEXIST. They give -ENOENT if the kernel lacks the kind.
 */
int qdisc_set_tbf(struct netlink *netlink, struct tc_place place, uint64_t rate, uint32_t burst);
int qdisc_set_bfifo(struct netlink *netlink, struct tc_place place, uint32_t limit);
int qdisc_set_fq_codel(struct netlink *netlink, struct tc_place place, uint32_t flows,
		       uint32_t memory);
/* These two give -EEXIST for their own handle too. */
int qdisc_add_htb(struct netlink *netlink, struct tc_place place, uint32_t default_class);
int qdisc_add_clsact(struct netlink *netlink, unsigned int device);
int qdisc_delete(struct netlink *netlink, struct tc_place place);

struct htb_class {
	uint64_t rate, ceiling;
	uint32_t burst, ceiling_burst, quantum;
};

int htb_set_class(struct netlink *netlink, struct tc_place place, const struct htb_class *class);

#endif
