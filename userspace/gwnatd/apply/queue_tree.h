/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The qdiscs that divide one direction of one uplink:
 *
 *	tbf	limits nothing, but splits a merged packet that would hold a slow link for long
 *	 htb	one class for the bandwidth, and below it one for each queue
 *	  fq_codel in each, or bfifo if the kernel has none
 */
#ifndef GWNAT_GWNATD_APPLY_QUEUE_TREE_H
#define GWNAT_GWNATD_APPLY_QUEUE_TREE_H

#include "model/shaping.h"
#include "netlink/qdisc.h"

#define QDISC_KIND_MAX 16

/* Compared as bytes, so it has no holes. Rates are in bits a second, and 0 is no limit. */
struct tree_shape {
	uint64_t bandwidth;
	uint64_t caps[POOLS_MAX];
	uint32_t pool_count, pool_size;
	uint32_t mtu, device;
};

/* What a device has now. */
struct queueing {
	unsigned int device;
	char foreign[QDISC_KIND_MAX]; /* the kind of a qdisc that somebody else has set, or empty */
	char hook[QDISC_KIND_MAX]; /* "clsact", "ingress" or empty */
	bool has_tree, has_plain_leaves;
	unsigned int leaves;
	struct tc_stats stats; /* of the tree */
};

struct queueings {
	struct queueing *list;
	size_t count;
};

/* The caller frees the list, even after an error. */
int queueings_read(struct netlink *rtnl, struct queueings *all);
/* Never NULL. */
const struct queueing *queueing_of(const struct queueings *all, unsigned int device);

struct tree_shape tree_shape_of(const struct uplink *uplink, const struct pools *pools,
				enum direction direction, unsigned int device);
bool tree_is_whole(const struct tree_shape *shape, const struct queueing *now);
/* Changes a tree that is there in place, so that it loses no packet. */
int tree_build(struct netlink *rtnl, const struct tree_shape *shape, const struct queueing *now);
int tree_remove(struct netlink *rtnl, unsigned int device);

#endif
