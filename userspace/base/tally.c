// SPDX-License-Identifier: GPL-2.0
#include "base/tally.h"

#include "base/util.h"

#define FIRST_SIZE 64

static struct tally_slot *slot_for(const struct tally *tally, uint64_t key)
{
	size_t i = hash_bytes(&key, sizeof(key)) >> 16;

	for (;; i++) {
		struct tally_slot *slot = &tally->slots[i & (tally->size - 1)];

		if (!slot->count || slot->key == key)
			return slot;
	}
}

static void grow(struct tally *tally)
{
	struct tally old = *tally;

	tally->size = old.size ? 2 * old.size : FIRST_SIZE;
	tally->slots = xzalloc(tally->size * sizeof(*tally->slots));
	for (size_t i = 0; i < old.size; i++)
		if (old.slots[i].count)
			*slot_for(tally, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

uint32_t tally_add(struct tally *tally, uint64_t key)
{
	struct tally_slot *slot;

	if (2 * tally->used >= tally->size)
		grow(tally);
	slot = slot_for(tally, key);
	slot->key = key;
	tally->used += !slot->count;
	return ++slot->count;
}

uint32_t tally_count(const struct tally *tally, uint64_t key)
{
	return tally->size ? slot_for(tally, key)->count : 0;
}

void tally_clear(struct tally *tally)
{
	free(tally->slots);
	*tally = (struct tally){ 0 };
}
