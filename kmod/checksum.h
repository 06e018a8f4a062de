/* SPDX-License-Identifier: GPL-2.0 */
/* Verifies Internet checksums inline, in 64 bits and without folding. A NIC
 * does most of this; the rest are mainly small packets, where a call to
 * csum_partial() costs more than the sum.
 */
#ifndef _GWNAT_CHECKSUM_H
#define _GWNAT_CHECKSUM_H

#include "compat/compat.h"

#define GWNAT_SUM_MAX_LEN 128

static __always_inline u64 gwnat_sum_add(u64 sum, u64 word)
{
	sum += word;
	return sum + (sum < word);
}

static __always_inline bool gwnat_sum_is_zero(u64 sum)
{
	return (u32)((sum + ror64(sum, 32)) >> 32) % 0xffff == 0;
}

static __always_inline bool gwnat_sum_suits(const struct sk_buff *skb)
{
	return skb->ip_summed == CHECKSUM_NONE && !skb_is_nonlinear(skb) &&
	       skb->len <= GWNAT_SUM_MAX_LEN;
}

/* The sum of at least 8 bytes, added to @sum. */
static __always_inline u64 gwnat_sum_bytes(const void *bytes, u32 len, u64 sum)
{
	const u64 *word = bytes, *last = bytes + len - sizeof(u64);
	u64 tail = le64_to_cpu(get_unaligned((const __le64 *)last));

	for (; word < last; word++)
		sum = gwnat_sum_add(sum, get_unaligned(word));
	/* The last word overlaps its neighbour by the bytes that are shifted out. */
	return gwnat_sum_add(sum, (__force u64)cpu_to_le64(tail >> (-len % 8 * 8)));
}

#endif /* _GWNAT_CHECKSUM_H */
