/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_PATH_H
#define _GWNAT_PATH_H

#include "port.h"

#include <linux/refcount.h>
#include <net/dst.h>
#include <net/neighbour.h>

/**
 * struct gwnat_verdict - all that the stack decided for a packet, bar its translation
 * @in: where the packet came in
 * @out: the counters of where it left
 * @dst: its route
 * @neigh: its next hop; one route serves a whole subnet
 * @generation: see generation.h
 * @route_generation: the same for the routes of its IP version
 * @mark_in: the mark that it came with
 * @priority_in: the priority that it came with
 * @mark: the mark that it left with
 * @priority: the priority that it left with
 * @mtu: of the route
 * @headroom: what the outgoing device needs
 * @dscp_in: the DSCP bits that it came with
 * @dscp_flip: the DSCP bits that rules changed
 * @direct: the direct tier is on, and suits that device
 *
 * Hashed and compared as bytes, so it has no holes.
 */
struct gwnat_verdict {
	const struct gwnat_port *in;
	struct gwnat_port_counters __percpu *out;
	struct dst_entry *dst;
	struct neighbour *neigh;
	u32 generation;
	u32 route_generation;
	u32 mark_in;
	u32 priority_in;
	u32 mark;
	u32 priority;
	u16 mtu;
	u16 headroom;
	u8 dscp_in;
	u8 dscp_flip;
	u16 direct;
};

/**
 * struct gwnat_path - a verdict, shared by all leases that got the same one
 * @verdict: never changes; its route and neighbour are held
 * @refs: one for each lease; packets do not read this cache line
 * @node: in &gwnat_gateway.paths
 * @rcu: for freeing
 *
 * A cluster has thousands of connections for each way through the gateway, so
 * sharing keeps a lease small and the path in the CPU's cache.
 */
struct gwnat_path {
	struct gwnat_verdict verdict;

	refcount_t refs ____cacheline_aligned_in_smp;
	struct rhash_head node;
	struct rcu_head rcu;
};

struct gwnat_path *gwnat_path_get(struct gwnat_gateway *gw, const struct gwnat_verdict *verdict);
void gwnat_path_put(struct gwnat_gateway *gw, struct gwnat_path *path);

int gwnat_paths_init(struct gwnat_gateway *gw);

#endif /* _GWNAT_PATH_H */
