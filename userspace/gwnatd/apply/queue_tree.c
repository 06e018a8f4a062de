// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/queue_tree.h"

#include <errno.h>

#include "model/zone.h"

#define ROOT_HANDLE 0x67010000U
#define LEAF_HANDLES 0x70000000U
/* No queue's class ends like these. */
#define TOP_CLASS (CLASSES_HANDLE | 1)
#define OWN_CLASS (CLASSES_HANDLE | 2)

#define UNLIMITED (2 * BIT_RATE_MAX / 8)
#define LINK_HEADER_MAX 128
#define MERGED_MAX (128U << 10)
#define FLOWS_PER_QUEUE 64
#define PIECE_MS 1
/* What a late timer can make up for. The link's burst queues outside, where nothing is fair. */
#define LINK_BURST_MS 5
#define CAP_BURST_MS 20
#define BACKLOG_MS 20
#define BACKLOG_MIN (64U << 10)
#define BACKLOG_MAX (4U << 20)
/* fq_codel counts whole buffers, and its limit is only a last resort. */
#define MEMORY_PER_BYTE 4

struct building {
	struct netlink *rtnl;
	unsigned int device;
	uint64_t bandwidth;
	uint32_t frame, piece; /* the largest packet on the wire, and the largest left merged */
	unsigned int queues;
	bool plain_leaves;
};

static void survey_qdisc(const struct qdisc *qdisc, void *context)
{
	const struct tc_place *place = &qdisc->place;
	struct queueings *all = context;
	struct queueing *now;

	/* The kernel's own defaults have no handle. */
	if (!place->handle)
		return;
	if (!all->count || all->list[all->count - 1].device != place->device)
		*array_push(all->list, all->count) = (struct queueing){ .device = place->device };
	now = &all->list[all->count - 1];
	if (place->parent == TC_H_CLSACT) {
		snprintf(now->hook, sizeof(now->hook), "%s", qdisc->kind);
	} else if (place->parent == TC_H_ROOT && place->handle == ROOT_HANDLE) {
		now->has_tree = true;
		now->stats = qdisc->stats;
	} else if (now->has_tree && TC_H_MAJ(place->parent) == CLASSES_HANDLE) {
		now->leaves++;
		now->has_plain_leaves |= streq(qdisc->kind, "bfifo");
	} else if (!now->has_tree && !*now->foreign) {
		snprintf(now->foreign, sizeof(now->foreign), "%s", qdisc->kind);
	}
}

int queueings_read(struct netlink *rtnl, struct queueings *all)
{
	*all = (struct queueings){ 0 };
	return qdiscs_read(rtnl, survey_qdisc, all);
}

const struct queueing *queueing_of(const struct queueings *all, unsigned int device)
{
	static const struct queueing defaults;

	for (size_t i = 0; i < all->count; i++)
		if (all->list[i].device == device)
			return &all->list[i];
	return &defaults;
}

struct tree_shape tree_shape_of(const struct uplink *uplink, const struct pools *pools,
				enum direction direction, unsigned int device)
{
	struct tree_shape shape = {
		.bandwidth = zone_rates(uplink->zone, ITEM_BANDWIDTH).of[direction],
		.pool_count = pools->count,
		.pool_size = pools->list[0].count,
		.mtu = uplink->link->mtu,
		.device = device,
	};

	for (size_t i = 0; i < pools->count; i++)
		shape.caps[i] = node_rates(uplink, pools->list[i].zone).of[direction];
	return shape;
}

static unsigned int queue_count(const struct tree_shape *shape)
{
	return 1 + shape->pool_count * shape->pool_size;
}

bool tree_is_whole(const struct tree_shape *shape, const struct queueing *now)
{
	return now->leaves == queue_count(shape);
}

/* What @rate sends in that time, but within those bounds. */
static uint32_t bytes_in(unsigned int milliseconds, uint64_t rate, uint32_t least, uint32_t most)
{
	uint64_t bytes = rate * milliseconds / 1000;

	return bytes < least ? least : bytes > most ? most : bytes;
}

/* HTB sends a packet in each turn, so a quantum below a packet's size would favour large ones. */
static struct htb_class class_between(const struct building *b, uint64_t rate, uint64_t ceiling)
{
	return (struct htb_class){
		.rate = rate,
		.ceiling = ceiling,
		.burst = b->frame,
		.ceiling_burst = bytes_in(CAP_BURST_MS, ceiling, b->frame, UINT32_MAX),
		.quantum = b->piece < MERGED_MAX ? b->piece : MERGED_MAX,
	};
}

static int set_leaf(struct building *b, struct tc_place place, const struct htb_class *class)
{
	uint32_t least = 4 * class->quantum > BACKLOG_MIN ? 4 * class->quantum : BACKLOG_MIN;
	uint32_t backlog = bytes_in(BACKLOG_MS, class->ceiling, least, BACKLOG_MAX);
	int error = -ENOENT;

	if (!b->plain_leaves)
		error = qdisc_set_fq_codel(b->rtnl, place, FLOWS_PER_QUEUE,
					   MEMORY_PER_BYTE * backlog);
	b->plain_leaves = error == -ENOENT;
	if (b->plain_leaves)
		error = qdisc_set_bfifo(b->rtnl, place, backlog);
	/* The administrator has put a leaf of their own there. */
	return error == -EEXIST ? 0 : error;
}

/*
 * HTB first serves the queues that are within their own rate, so a quiet node goes ahead of all
 * busy ones. Those borrow the rest of the bandwidth in turn.
 */
static int set_queue(struct building *b, unsigned int queue, uint64_t cap)
{
	uint64_t ceiling = cap && cap < b->bandwidth ? cap : b->bandwidth;
	uint64_t part = b->bandwidth / b->queues;
	const struct htb_class class = class_between(b, part < ceiling ? part : ceiling, ceiling);
	uint32_t id = queue ? class_of_queue(queue) : OWN_CLASS;
	int error = htb_set_class(b->rtnl, (struct tc_place){ b->device, TOP_CLASS, id }, &class);

	if (error)
		return error;
	return set_leaf(b, (struct tc_place){ b->device, id, LEAF_HANDLES + (queue << 16) },
			&class);
}

static int set_trunk(const struct building *b)
{
	const struct tc_place root = { b->device, TC_H_ROOT, ROOT_HANDLE };
	const struct tc_place classes = { b->device, ROOT_HANDLE | 1, CLASSES_HANDLE };
	struct htb_class top = class_between(b, b->bandwidth, b->bandwidth);
	int error = qdisc_set_tbf(b->rtnl, root, UNLIMITED, b->piece);

	if (error)
		return error;
	error = qdisc_add_htb(b->rtnl, classes, OWN_CLASS);
	if (error && error != -EEXIST)
		return error;
	top.burst = top.ceiling_burst = bytes_in(LINK_BURST_MS, b->bandwidth, b->frame, UINT32_MAX);
	return htb_set_class(b->rtnl, (struct tc_place){ b->device, CLASSES_HANDLE, TOP_CLASS },
			     &top);
}

int tree_build(struct netlink *rtnl, const struct tree_shape *shape, const struct queueing *now)
{
	struct building b = { .rtnl = rtnl,
			      .device = shape->device,
			      .bandwidth = shape->bandwidth ? shape->bandwidth / 8 : UNLIMITED,
			      .frame = shape->mtu + LINK_HEADER_MAX,
			      .queues = queue_count(shape),
			      .plain_leaves = now->has_plain_leaves };
	int error;

	b.piece = bytes_in(PIECE_MS, b.bandwidth, b.frame, BACKLOG_MAX);
	if (now->leaves > b.queues)
		tree_remove(rtnl, b.device);
	error = set_trunk(&b);
	for (unsigned int queue = 0; !error && queue < b.queues; queue++)
		error = set_queue(&b, queue,
				  queue ? shape->caps[(queue - 1) / shape->pool_size] / 8 : 0);
	return error;
}

/* The kernel refuses this if the root has another handle. */
int tree_remove(struct netlink *rtnl, unsigned int device)
{
	return qdisc_delete(rtnl, (struct tc_place){ device, TC_H_ROOT, ROOT_HANDLE });
}
