/* SPDX-License-Identifier: GPL-2.0 */
/* Where the NAT log is not whole, and whether that bears on an answer. Times are in microseconds. */
#ifndef GWNAT_GWCTL_COMMON_NAT_GAPS_H
#define GWNAT_GWCTL_COMMON_NAT_GAPS_H

#include <systemd/sd-journal.h>

#include "gwctl/common/moment.h"

/* What gwnatd says of itself. All zeroes if it cannot be asked. */
struct log_writer {
	bool on;
	uint64_t delay;
};

struct log_gaps {
	struct log_gap *list;
	size_t count;
	struct log_switch *switches; /* oldest first */
	size_t switch_count;
	uint64_t journal_start, log_start; /* the first entry that is left of each, or 0 */
};

struct log_question {
	struct moment at;
	bool answered;
	uint64_t oldest_open; /* when the first answer that has no end was logged, or UINT64_MAX */
};

/* All zeroes if the answer is complete. */
struct log_doubts {
	bool no_log, off;
	uint64_t lost; /* a number of records */
	uint64_t broken_off, rotated, behind; /* times */
};

void log_gaps_read(struct log_gaps *gaps, sd_journal *journal, struct log_writer writer);
void log_gaps_clear(struct log_gaps *gaps);
/* When the log first paused or resumed after @time, or UINT64_MAX. */
uint64_t log_gaps_next_switch(const struct log_gaps *gaps, uint64_t time);
/* When it last resumed, and so listed every live connection, by @time; or 0. */
uint64_t log_gaps_last_roll_call(const struct log_gaps *gaps, uint64_t time);
/* Whether it has every record that was due between the two times. */
bool log_gaps_is_whole(const struct log_gaps *gaps, uint64_t first, uint64_t last);
struct log_doubts log_gaps_weigh(const struct log_gaps *gaps, const struct log_question *question);

#endif
