/* SPDX-License-Identifier: GPL-2.0 */
/* The generation is one number that changes with the ruleset, the devices and
 * our settings. A lease holds only in the generation that its packet met, so
 * changing it voids them all in constant time.
 *
 * Its lowest bit is nftables' cursor, which flips at the instant when new rules
 * take effect. Two flips would restore it, so the rest counts commits where the
 * kernel shows them, and the flips that we notice everywhere.
 */
#ifndef _GWNAT_GENERATION_H
#define _GWNAT_GENERATION_H

#include "gateway.h"

static inline u32 gwnat_generation(const struct gwnat_gateway *gw)
{
	u32 changes = atomic_read(&gw->epoch) + compat_nft_base_seq(gw->net);

	return changes * 2 + READ_ONCE(gw->net->nft.gencursor);
}

static inline void gwnat_generation_bump(struct gwnat_gateway *gw)
{
	/* Whoever samples the new generation must also see what changed. */
	smp_mb__before_atomic();
	atomic_inc(&gw->epoch);
}

/* The generation in which a packet that is about to meet the rules is judged. */
static inline u32 gwnat_generation_sample(struct gwnat_gateway *gw)
{
	u8 cursor = READ_ONCE(gw->net->nft.gencursor);
	u32 generation;

	if (unlikely(cursor != READ_ONCE(gw->nft_cursor))) {
		WRITE_ONCE(gw->nft_cursor, cursor);
		gwnat_generation_bump(gw);
	}
	generation = gwnat_generation(gw);
	/* Pairs with gwnat_generation_bump(). */
	smp_rmb();
	return generation;
}

#endif /* _GWNAT_GENERATION_H */
