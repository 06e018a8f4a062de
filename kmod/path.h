/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_PATH_H
#define _GWNAT_PATH_H

#include "port.h"

#include <linux/refcount.h>
#include <net/dst.h>
#include <net/neighbour.h>

enum gwnat_tier {
	GWNAT_TIER_GENERAL,
	GWNAT_TIER_DIRECT,
	GWNAT_TIER_STACKED, /* direct, from a bond or a VLAN */
};

/**
 * struct gwnat_bond_choice - where a bond that hashes addresses and ports puts a flow
 * @members: how many were usable; 0 if the bond must be asked for each packet
 * @index: the flow's place among that many, whichever they are
 */
struct gwnat_bond_choice {
	u32 members;
	u32 index;
};

/**
 * struct gwnat_verdict - all that the stack decided for a packet, bar its translation
 * @out: the counters of where it left
 * @dst: its route
 * @neigh: its next hop; one route serves a whole subnet
 * @generation: see generation.h
 * @route_generation: the same for the routes of its IP version
 * @iif: where it came in
 * @mark_in: the mark that it came with
 * @priority_in: the priority that it came with
 * @ct_mark: its connection's mark
 * @mark: the mark that it left with
 * @priority: the priority that it left with
 * @ct_status: its connection's status bits
 * @mtu: of the route
 * @headroom: what the outgoing device needs
 * @tier: the best &enum gwnat_tier that the settings and that device allow
 * @dscp_flip: the DSCP bits that rules changed
 * @bond: of the bond below that device, if any
 *
 * Hashed and compared as bytes, so it has no holes.
 */
struct gwnat_verdict {
	struct gwnat_port_counters __percpu *out;
	struct dst_entry *dst;
	struct neighbour *neigh;
	u32 generation;
	u32 route_generation;
	int iif;
	u32 mark_in;
	u32 priority_in;
	u32 ct_mark;
	u32 mark;
	u32 priority;
	u16 ct_status;
	u16 mtu;
	u16 headroom;
	u8 tier;
	u8 dscp_flip;
	struct gwnat_bond_choice bond;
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
