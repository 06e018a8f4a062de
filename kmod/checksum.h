/* SPDX-License-Identifier: GPL-2.0 */
/* Verifies Internet checksums inline, in 64 bits and without folding. A NIC
 * does most of this; the rest are mainly small packets, where a call to
 * csum_partial() costs more than the sum.
 */
#ifndef _GWNAT_CHECKSUM_H
#define _GWNAT_CHECKSUM_H

#include "compat/compat.h"

#define GWNAT_SUM_MAX_LEN 128

/* What a hop adds to the sum of an IPv4 header. */
#define GWNAT_TTL_DELTA ((__force u16)htons(0xfeff))

/* Left to rearrange these, GCC loses sight of the carry flag. */
static __always_inline u64 gwnat_sum_add(u64 sum, u64 word)
{
	OPTIMIZER_HIDE_VAR(sum);
	sum += word;
	return sum + (sum < word);
}

static __always_inline u16 gwnat_sum16_add(u16 sum, u16 word)
{
	OPTIMIZER_HIDE_VAR(word);
	sum += word;
	return sum + (sum < word);
}

/* The checksum field after its sum has grown by @delta. */
static __always_inline __sum16 gwnat_check_adjust(__sum16 check, u16 delta)
{
	u16 old = (__force u16)check;

	return (__force __sum16)(u16)(old - delta - (old < delta));
}

/* Whether it is a multiple of 0xffff. The factor is the inverse of that, modulo 2^64. */
static __always_inline bool gwnat_sum_is_zero(u64 sum)
{
	return sum * 0xfffefffefffeffffULL <= U64_MAX / 0xffff;
}

/* The sum of @len bytes, added to @sum. They are at least @least, a constant of 8 or more. */
static __always_inline u64 gwnat_sum_bytes(const void *bytes, u32 len, u32 least, u64 sum)
{
	const u64 *word = bytes, *last = bytes + len - sizeof(u64);
	u64 tail = le64_to_cpu(get_unaligned((const __le64 *)last));

#pragma GCC unroll 8
	for (u32 known = sizeof(u64); known < least; known += sizeof(u64))
		sum = gwnat_sum_add(sum, get_unaligned(word++));
	for (; word < last; word++)
		sum = gwnat_sum_add(sum, get_unaligned(word));
	/* The last word overlaps its neighbour by the bytes that are shifted out. */
	return gwnat_sum_add(sum, (__force u64)cpu_to_le64(tail >> (-len * 8 % 64)));
}

#endif /* _GWNAT_CHECKSUM_H */
