/* SPDX-License-Identifier: GPL-2.0 */
/* The generation is one number that changes with the ruleset, the devices and
 * our settings. A lease holds only in the generation that its packet met, so
 * changing it voids them all in constant time.
 *
 * Its lowest bit is nftables' cursor, which flips at the instant when new rules
 * take effect. Two flips would restore it, but commits.c changes the rest in between.
 */
#ifndef _GWNAT_GENERATION_H
#define _GWNAT_GENERATION_H

#include "gateway.h"

static inline u32 gwnat_generation(const struct gwnat_gateway *gw)
{
	return (u32)atomic_read(&gw->epoch) * 2 + READ_ONCE(gw->net->nft.gencursor);
}

static inline void gwnat_generation_bump(struct gwnat_gateway *gw)
{
	/* Whoever samples the new generation must also see what changed. */
	smp_mb__before_atomic();
	atomic_inc(&gw->epoch);
}

/* What is read afterwards is at least as new as the generation. */
static inline u32 gwnat_generation_sample(const struct gwnat_gateway *gw)
{
	u32 generation = gwnat_generation(gw);

	/* Pairs with gwnat_generation_bump(). */
	smp_rmb();
	return generation;
}

/* The same for nftables alone. */
static inline u32 gwnat_nft_generation(const struct gwnat_gateway *gw)
{
	return (u32)atomic_read(&gw->commits) * 2 + READ_ONCE(gw->net->nft.gencursor);
}

#endif /* _GWNAT_GENERATION_H */
