/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_DNS_ENTRIES_H
#define GWNAT_GWNATD_DNS_ENTRIES_H

/* Keeps the learned addresses in the kernel's sets for their time, and in a file for a restart. */
#include "gwnatd/counters/counters.h"

/* Longer ones count as this. */
#define TTL_MAX 86400
#define ENTRY_LINE_SIZE (DNS_NAME_SIZE + ADDRESS_TEXT_MAX + 24)

struct entries {
	struct counters *counters;
	struct kept_file *file;

	struct learned learned;
	const struct object **named; /* the model's sets that have names */
	size_t named_count;
	const struct set **sets; /* the kernel's sets for them */
	size_t set_count;
	uint64_t margin;
	int socket, log;
	size_t logged_lines;
	int kernel_error; /* an errno, while the kernel takes no address */
	uint64_t swept_at;
	struct timer tick;
};

/* The caller has set the first two members. It reads what the last daemon left. */
void entries_open(struct entries *entries, sd_event *loop);
void entries_close(struct entries *entries);
/* @rules must last until the next call. */
void entries_configure(struct entries *entries, const struct ruleset *rules);

/* Opens @address until a margin after @ttl_end. Returns the entry if that is news to the group. */
const struct learned_entry *entries_learn(struct entries *entries, const char *pattern,
					  const struct prefix *address, uint64_t ttl_end);
size_t entries_open_count(const struct entries *entries);

/* "PATTERN ADDRESS SECONDS\n", with the end of the TTL counted from @epoch. Returns its length. */
size_t entry_to_line(const struct learned_entry *entry, uint64_t epoch, char line[ENTRY_LINE_SIZE]);
/* Learns each such line of @text. */
void entries_learn_lines(struct entries *entries, const char *text, uint64_t epoch);

#endif
