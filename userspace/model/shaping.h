/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How an uplink is divided among the nodes. The rules give each node a queue, by number, and put
 * that queue's class into the priority of its packets. The uplink's qdiscs go by that.
 */
#ifndef GWNAT_MODEL_SHAPING_H
#define GWNAT_MODEL_SHAPING_H

#include "model/uplinks.h"

/* The handle of the qdisc that has the classes. As a priority, it passes all of them. */
#define CLASSES_HANDLE 0x67020000U
#define POOLS_MAX 16

/* Queues whose nodes have the same cap. Queue 0 is this host's own, and is in no pool. */
struct pool {
	const struct object *zone; /* an inside zone with a node-rate; NULL for all other nodes */
	unsigned int first, count;
};

struct pools {
	struct pool list[POOLS_MAX];
	size_t count;
};

/*
 * Below the shaper, the last four bits of a priority choose a band or a traffic class, such as
 * RoCE's lossless one. So a class has those bits of its queue's number this much further up.
 */
#define QUEUE_MOVED_BITS 0xfU
#define QUEUE_MOVE 12

static inline uint32_t class_of_queue(unsigned int queue)
{
	return CLASSES_HANDLE | (queue & ~QUEUE_MOVED_BITS) |
	       (queue & QUEUE_MOVED_BITS) << QUEUE_MOVE;
}

/* Whether a zone has a bandwidth or a node-rate. */
bool model_shapes(const struct model *model);
/* The first is for the nodes of all other zones. */
struct pools pools_of(const struct model *model);
/* The uplinks that need queues. The caller frees the list. */
struct uplinks shaped_uplinks(const struct model *model, const struct links *links,
			      const struct interface_names *default_routes);
/* The cap on that uplink for the nodes of @inside, which may be NULL. */
struct bit_rates node_rates(const struct uplink *uplink, const struct object *inside);

void shaping_validate(const struct model *model, struct error *error);

#endif
