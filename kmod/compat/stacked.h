/* SPDX-License-Identifier: GPL-2.0 */
/* The internals of receiving, of bonds and of VLANs that the stacked_*.h repeat. Whatever is not
 * recognised here must fail to compile: their shortcuts are then left out.
 */
#ifndef _GWNAT_COMPAT_STACKED_H
#define _GWNAT_COMPAT_STACKED_H

#include "direct.h"

#include <linux/if_vlan.h>
#include <net/bonding.h>

static inline bool compat_dev_has_ingress_filter(const struct net_device *dev)
{
#if defined(HAVE_TCX_EGRESS)
	return rcu_access_pointer(dev->tcx_ingress);
#elif defined(CONFIG_NET_CLS_ACT)
	return rcu_access_pointer(dev->miniq_ingress);
#else
	return false;
#endif
}

#ifdef HAVE_VLAN_U64_STATS
#define compat_vlan_add(counter, amount) u64_stats_add(counter, amount)
#else
#define compat_vlan_add(counter, amount) (*(counter) += (amount))
#endif

/* @way is rx or tx. */
#define compat_vlan_count(vlan, way, buffers, len)                                       \
	do {                                                                             \
		struct vlan_pcpu_stats *__stats = this_cpu_ptr((vlan)->vlan_pcpu_stats); \
                                                                                         \
		u64_stats_update_begin(&__stats->syncp);                                 \
		compat_vlan_add(&__stats->way##_packets, buffers);                       \
		compat_vlan_add(&__stats->way##_bytes, len);                             \
		u64_stats_update_end(&__stats->syncp);                                   \
	} while (0)

#endif /* _GWNAT_COMPAT_STACKED_H */
