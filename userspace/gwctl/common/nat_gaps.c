// SPDX-License-Identifier: GPL-2.0
#include "gwctl/common/nat_gaps.h"

#include <errno.h>
#include <signal.h>
#include <sys/param.h>
#include <systemd/sd-messages.h>

#include "control/nat_log.h"
#include "gwctl/common/journal.h"

/* A record that was lost within this of a time may have been about it. */
#define NEAR_USEC (3600 * USEC_PER_SECOND)
/* Records are this long on their way in the ordinary course. */
#define USUAL_DELAY_USEC (3 * NAT_LOG_BATCH_USEC)

struct log_gap {
	enum gap_kind {
		GAP_OFF,
		GAP_LOST,
		GAP_BROKEN_OFF,
		GAP_BEHIND
	} kind;
	uint64_t since, until;
	uint64_t lost;
};

struct log_switch {
	uint64_t time;
	bool on;
	bool writer_lives;
};

static void add_gap(struct log_gaps *gaps, enum gap_kind kind, uint64_t since, uint64_t until,
		    uint64_t lost)
{
	*array_push(gaps->list, gaps->count) = (struct log_gap){ kind, since, until, lost };
}

static uint64_t first_time(sd_journal *journal)
{
	return sd_journal_next(journal) > 0 ? journal_time(journal) : 0;
}

static void read_starts(struct log_gaps *gaps, sd_journal *journal)
{
	sd_journal_flush_matches(journal);
	journal_match(journal, NAT_LOG_FROM_ROOT);
	sd_journal_seek_head(journal);
	gaps->journal_start = first_time(journal);
	journal_select(journal, NAT_LOG_TRANSLATION);
	journal_match(journal, NAT_LOG_GAP);
	gaps->log_start = first_time(journal);
}

/* For those who may read the journal but not ask gwnatd. */
static bool writer_lives(sd_journal *journal)
{
	pid_t pid = (pid_t)journal_number(journal, "_PID");
	sd_id128_t boot = { 0 }, own = { 0 };
	uint64_t since_boot;

	sd_journal_get_monotonic_usec(journal, &since_boot, &boot);
	sd_id128_get_boot(&own);
	return sd_id128_equal(boot, own) && pid > 0 && kill(pid, 0) && errno == EPERM;
}

static void read_own_notes(struct log_gaps *gaps, sd_journal *journal)
{
	char text[JOURNAL_FIELD_SIZE];

	journal_select(journal, NAT_LOG_GAP);
	while (sd_journal_next(journal) > 0) {
		uint64_t written = journal_time(journal),
			 lost = journal_number(journal, "GWNAT_LOST"),
			 since = journal_number(journal, "GWNAT_START_USEC");
		struct log_switch *next;

		if (lost) {
			add_gap(gaps, GAP_LOST, since ? since : written, written, lost);
			continue;
		}
		next = array_push(gaps->switches, gaps->switch_count);
		next->time = written;
		next->on = streq(journal_field(journal, "GWNAT_EVENT", text), "resumed");
		next->writer_lives = writer_lives(journal);
	}
}

/* The last at or before @time, or NULL. */
static const struct log_switch *switch_before(const struct log_gaps *gaps, uint64_t time)
{
	for (size_t i = gaps->switch_count; i--;)
		if (gaps->switches[i].time <= time)
			return &gaps->switches[i];
	return NULL;
}

/* Leaves the journal at the last translation from before @time, if there is one. */
static bool seek_translation(sd_journal *journal, uint64_t time)
{
	journal_select(journal, NAT_LOG_TRANSLATION);
	if (time == UINT64_MAX)
		sd_journal_seek_tail(journal);
	else
		sd_journal_seek_realtime_usec(journal, time - 1);
	return sd_journal_previous(journal) > 0;
}

/* Releases up to 0.2 did not notice journald's rate limit, but journald left a note. */
static void read_suppressions(struct log_gaps *gaps, sd_journal *journal)
{
	size_t first = gaps->count, kept = first;
	char text[JOURNAL_FIELD_SIZE];

	journal_select(journal, "MESSAGE_ID=" SD_MESSAGE_JOURNAL_DROPPED_STR);
	while (sd_journal_next(journal) > 0)
		if (strstr(journal_field(journal, "MESSAGE", text), " gwnatd.service"))
			add_gap(gaps, GAP_LOST, 0, journal_time(journal),
				journal_number(journal, "N_DROPPED"));
	for (size_t i = first; i < gaps->count; i++) {
		struct log_gap gap = gaps->list[i];

		if (!seek_translation(journal, gap.until) ||
		    *journal_field(journal, NAT_LOG_BATCH, text))
			continue;
		gap.since = journal_time(journal);
		gaps->list[kept++] = gap;
	}
	gaps->count = kept;
}

/* The log ran from @start, and said nothing of stopping before @until. */
static void add_break(struct log_gaps *gaps, sd_journal *journal, uint64_t start, uint64_t until)
{
	/* The record's own time, since what was queued behind it is gone too. */
	if (seek_translation(journal, until)) {
		uint64_t began = journal_number(journal, "GWNAT_START_USEC");
		uint64_t ended = journal_number(journal, "GWNAT_END_USEC");

		start = MAX(start, MAX(began, ended));
	}
	add_gap(gaps, GAP_BROKEN_OFF, start, until, 0);
}

static void find_stops(struct log_gaps *gaps, sd_journal *journal, struct log_writer writer)
{
	struct log_switch last = { .time = gaps->log_start, .on = true };

	for (size_t i = 0; i < gaps->switch_count; i++) {
		const struct log_switch *next = &gaps->switches[i];

		if (!last.on)
			add_gap(gaps, GAP_OFF, last.time, next->time, 0);
		else if (next->on && next->time != gaps->log_start)
			add_break(gaps, journal, last.time, next->time);
		last = *next;
	}
	if (!last.on)
		add_gap(gaps, GAP_OFF, last.time, UINT64_MAX, 0);
	else if (!writer.on && !last.writer_lives)
		add_break(gaps, journal, last.time, UINT64_MAX);
}

void log_gaps_read(struct log_gaps *gaps, sd_journal *journal, struct log_writer writer)
{
	*gaps = (struct log_gaps){ 0 };
	if (writer.delay > USUAL_DELAY_USEC)
		add_gap(gaps, GAP_BEHIND, clock_usec(CLOCK_REALTIME) - writer.delay, UINT64_MAX, 0);
	read_starts(gaps, journal);
	if (!gaps->log_start)
		return;
	read_own_notes(gaps, journal);
	read_suppressions(gaps, journal);
	find_stops(gaps, journal, writer);
}

void log_gaps_clear(struct log_gaps *gaps)
{
	free(gaps->list);
	free(gaps->switches);
}

uint64_t log_gaps_next_switch(const struct log_gaps *gaps, uint64_t time)
{
	for (size_t i = 0; i < gaps->switch_count; i++)
		if (gaps->switches[i].time > time)
			return gaps->switches[i].time;
	return UINT64_MAX;
}

uint64_t log_gaps_last_roll_call(const struct log_gaps *gaps, uint64_t time)
{
	for (size_t i = gaps->switch_count; i--;)
		if (gaps->switches[i].on && gaps->switches[i].time <= time)
			return gaps->switches[i].time;
	return 0;
}

bool log_gaps_is_whole(const struct log_gaps *gaps, uint64_t first, uint64_t last)
{
	for (size_t i = 0; i < gaps->count; i++)
		if (gaps->list[i].until > first && gaps->list[i].since <= last)
			return false;
	return gaps->log_start && gaps->log_start <= first;
}

/*
 * The log lists every live connection when it resumes. So the start of one that is sought in vain
 * was due at any time since then, and the end of one that is open at any time since its start.
 */
static uint64_t earliest_due(const struct log_gaps *gaps, const struct log_question *q)
{
	const struct log_switch *roll_call = switch_before(gaps, q->at.first);
	uint64_t near = MIN(q->at.first - MIN(q->at.first, NEAR_USEC), q->oldest_open);

	return q->answered ? near : MIN(near, roll_call ? roll_call->time : 0);
}

static void weigh_start(const struct log_gaps *gaps, const struct log_question *q,
			struct log_doubts *doubts)
{
	bool begins_whole = gaps->switch_count && gaps->switches[0].time == gaps->log_start &&
			    gaps->switches[0].on;

	if (!gaps->log_start)
		doubts->no_log = true;
	else if (q->at.first < gaps->log_start && begins_whole &&
		 q->at.first >= gaps->journal_start)
		doubts->off = true;
	else if (q->at.first < gaps->log_start ||
		 (!q->answered && !switch_before(gaps, q->at.first)))
		doubts->rotated = gaps->log_start;
}

struct log_doubts log_gaps_weigh(const struct log_gaps *gaps, const struct log_question *q)
{
	uint64_t due = earliest_due(gaps, q);
	struct log_doubts doubts = { 0 };

	weigh_start(gaps, q, &doubts);
	for (size_t i = 0; i < gaps->count; i++) {
		const struct log_gap *gap = &gaps->list[i];
		bool lasts = gap->until > q->at.first;

		if (gap->kind == GAP_LOST && gap->until >= due &&
		    gap->since <= q->at.last + NEAR_USEC)
			doubts.lost += gap->lost;
		else if (gap->kind == GAP_OFF && lasts && gap->since <= q->at.last)
			doubts.off = true;
		else if (gap->kind == GAP_BEHIND && gap->since <= q->at.last)
			doubts.behind = gap->since;
		/* Its last batch was not read back. */
		else if (gap->kind == GAP_BROKEN_OFF && lasts &&
			 gap->since <= q->at.last + USUAL_DELAY_USEC)
			doubts.broken_off = gap->since;
	}
	return doubts;
}
