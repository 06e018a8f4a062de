/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_BASE_TALLY_H
#define GWNAT_BASE_TALLY_H

#include "base/util.h"

/* How often each 64-bit key has been seen. All zeroes is empty. */
struct tally {
	struct tally_slot {
		uint64_t key;
		uint32_t count; /* 0 in a free slot */
	} * slots;
	size_t size, used;
};

/* Returns the key's count, this time included. */
uint32_t tally_add(struct tally *tally, uint64_t key);
uint32_t tally_count(const struct tally *tally, uint64_t key);
void tally_clear(struct tally *tally);

#endif
