/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_LEARNED_H
#define GWNAT_RULESET_LEARNED_H

/* The addresses that DNS has given the nodes for the names in sets. Times are boot_time()'s. */
#include "model/name_match.h"

#define LEARNED_MAX 65536
/* gwnatd has the kernel add an address, with a datagram to itself: see learned_sets.c. */
#define LEARN_MARK 0x676e646e
/* The number of the queue, and of the log group, that DNS answers go to. */
#define DNS_QUEUE 26478
#define DNS_PORT 53

struct learn_request {
	uint32_t tag; /* of the kernel's set */
	uint8_t address[16];
};

struct learned_entry {
	struct learned_entry *next; /* of the same address */
	struct prefix address;
	bool lapsed; /* it opens nothing, but a connection that it opened may go on */
	uint64_t ttl_end;
	uint64_t told_kernel; /* when that was done last */
	uint64_t recorded; /* the end of the TTL that the file and the group know of */
	char pattern[]; /* as a set has it: pypi.org, or *.github.com */
};

/* All zeroes is empty. */
struct learned {
	struct dict by_address;
	size_t count;
};

struct learned_entry *learned_first(const struct learned *learned, const struct prefix *address);
struct learned_entry *learned_find(const struct learned *learned, const struct prefix *address,
				   const char *pattern);
struct learned_entry *learned_add(struct learned *learned, const struct prefix *address,
				  const char *pattern);
/* Deletes the entries for which @keep returns false. */
void learned_sweep(struct learned *learned, bool (*keep)(struct learned_entry *, void *),
		   void *context);
void learned_clear(struct learned *learned);

/* The entry that puts @address in @set, or NULL. */
const struct learned_entry *learned_in_set(const struct learned *learned, const struct object *set,
					   const struct prefix *address, bool or_lapsed);

static inline uint32_t learned_set_tag(const char *name)
{
	return (uint32_t)(hash_bytes(name, strlen(name)) >> 16);
}

#endif
