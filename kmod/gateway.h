/* SPDX-License-Identifier: GPL-2.0 */
/* The state that every part shares. pernet.c makes and frees it. */
#ifndef _GWNAT_GATEWAY_H
#define _GWNAT_GATEWAY_H

#include "compat/compat.h"
#include "stats.h"

#include <linux/netfilter.h>
#include <linux/notifier.h>
#include <linux/rhashtable.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

/* uapi/gwnat.h explains these. The packet path reads them without a lock. */
struct gwnat_settings {
	bool enabled;
	bool direct;
	u32 max_connections;
	u32 opt_out_mark;
};

/**
 * struct gwnat_gateway - the module's state in one network namespace
 * @net: the namespace, not held
 * @stats: the named counters
 * @batches: see batch.h
 * @settings: changed under the generic netlink mutex
 * @epoch: our part of the generation; see generation.h
 * @conns: each connection's two &struct gwnat_key
 * @commits: grows with each of nftables' commits
 * @announced_cursor: nftables' cursor at its last event; another means a commit is under way
 * @approval: see approval.h; NULL until the daemon sends one
 * @guard: see guard.c; NULL until the daemon asks for it
 * @commit_events: the socket that keeps @commits current
 * @commit_recovery: gets that socket going after a lost event
 * @paths: every &struct gwnat_path in use
 * @ports: each device's &struct gwnat_port by ifindex, changed under RTNL
 * @nearby_ports: of @ports, the first to come for each remainder of an ifindex
 * @closers_dev: never registered; NAPI wants a device
 * @learn_hooks: one for each IP version
 * @redirect_hooks: likewise
 * @device_notifier: keeps @ports current
 * @ports_hooked: @ports should have their hooks; changed under RTNL
 * @reap_work: runs while @settings is enabled
 * @reap_iter: where @reap_work goes on
 * @reap_urgently: a departing device waits for its references
 * @instance: tells a reader of the counters that they started again
 */
struct gwnat_gateway {
	struct net *net;
	struct gwnat_stats __percpu *stats;
	struct gwnat_batch __percpu *batches;
	struct gwnat_settings settings;
	atomic_t epoch;
	struct rhashtable conns;

	atomic_t commits ____cacheline_aligned_in_smp;
	u8 announced_cursor;
	struct gwnat_approval __rcu *approval;
	struct gwnat_guard __rcu *guard;
	struct socket *commit_events;
	struct work_struct commit_recovery;
	struct rhashtable paths ____cacheline_aligned_in_smp;
	struct xarray ports;
	struct gwnat_port __rcu *nearby_ports[64];
	struct net_device *closers_dev;
	struct nf_hook_ops learn_hooks[2];
	struct nf_hook_ops redirect_hooks[2];
	struct notifier_block device_notifier;
	bool ports_hooked;
	struct delayed_work reap_work;
	struct rhashtable_iter reap_iter;
	atomic_t reap_urgently;
	u64 instance;
};

static inline void gwnat_count(const struct gwnat_gateway *gw, enum gwnat_stat stat)
{
	this_cpu_inc(gw->stats->count[stat]);
}

#endif /* _GWNAT_GATEWAY_H */
