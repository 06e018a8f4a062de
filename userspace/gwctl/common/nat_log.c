// SPDX-License-Identifier: GPL-2.0
/*
 * The journal has indexes of fields and of the time of writing, but a connection of some span may
 * have begun long before it and ended long after. Two stretches of the log are each enough:
 * from the last roll call to the span's end, which has their starts; or from the span's start to
 * now, which with the live connections has their ends.
 */
#include "gwctl/common/nat_log.h"

#include <sys/param.h>

#include "base/dict.h"
#include "control/nat_log.h"

/* Records are written in the order of their events, give or take a roll call. */
#define DISORDER_USEC (60 * USEC_PER_SECOND)

struct reading {
	struct log_search *search;
	sd_journal *journal;
	struct log_gaps gaps;
	uint64_t first, last; /* of the stretch that is read */
	struct dict unended; /* by tuple */
	struct dict live; /* by id */
	struct nat_record **answers;
	size_t count;
	struct nat_record *latest; /* the last that ended before the span, or NULL */
};

static void choose_stretch(struct reading *r)
{
	const struct log_search *search = r->search;
	const struct moment *span = &search->span;
	uint64_t roll_call = log_gaps_last_roll_call(&r->gaps, span->first),
		 end = span->last + DISORDER_USEC;
	bool has_starts = roll_call && log_gaps_is_whole(&r->gaps, roll_call, end);
	bool has_ends = search->live && search->writer.on &&
			log_gaps_is_whole(&r->gaps, span->first, UINT64_MAX);

	r->last = UINT64_MAX;
	/* One port has few records. */
	if (search->is_for_holder)
		return;
	if (has_ends &&
	    (!has_starts || search->live_asked_at + roll_call < span->first + span->last)) {
		r->first = span->first;
		return;
	}
	r->first = roll_call;
	if (has_starts)
		r->last = end;
}

/* Takes over @t, whose bounds are final or can only get narrower. */
static void judge(struct reading *r, struct nat_record *t)
{
	const struct log_search *search = r->search;
	bool has_begun = t->earliest <= search->span.last;

	if (has_begun && t->latest >= search->span.first && r->count < LOG_ANSWERS_MAX) {
		*array_push(r->answers, r->count) = t;
	} else if (has_begun && t->latest >= search->span.first) {
		r->search->is_cut_short = true;
		nat_record_free(t);
	} else if (has_begun && search->or_latest &&
		   (!r->latest || r->latest->latest <= t->latest)) {
		nat_record_free(r->latest);
		r->latest = t;
	} else {
		nat_record_free(t);
	}
}

/* NULL if it has none. */
static struct nat_record *take(struct dict *dict, const char *key)
{
	struct dict_entry *entry = dict_find(dict, key);
	struct nat_record *t = entry ? entry->value : NULL;

	if (entry)
		dict_remove(dict, entry);
	return t;
}

static void add_record(struct reading *r, struct nat_record *record)
{
	struct nat_record *before = take(&r->unended, record->tuple);

	if (before && streq(before->id, record->id)) {
		nat_record_inherit(record, before);
		nat_record_free(before);
	} else if (before) {
		before->latest = record->start ? record->start : record->end;
		judge(r, before);
	}
	if (!record->end) {
		dict_add(&r->unended, record->tuple, record);
		return;
	}
	/* It has ended since gwnatd listed it. An earlier one may only have had the same id. */
	if (record->end >= r->search->live_asked_at)
		nat_record_free(take(&r->live, record->id));
	judge(r, record);
}

static int read_stretch(struct reading *r)
{
	const struct log_search *search = r->search;
	int result = 0;

	journal_select(r->journal, NAT_LOG_TRANSLATION);
	journal_match_parties(r->journal, search->filters);
	sd_journal_seek_realtime_usec(r->journal, r->first);
	while (!search->is_cut_short && (result = sd_journal_next(r->journal)) > 0) {
		uint64_t start = journal_number(r->journal, "GWNAT_START_USEC");
		struct nat_record *record;

		if (r->last != UINT64_MAX &&
		    MAX(start, journal_number(r->journal, "GWNAT_END_USEC")) > r->last)
			break;
		if (start > search->span.last + DISORDER_USEC)
			continue;
		record = nat_record_from_journal(r->journal);
		if (nat_record_passes(record, search->filters))
			add_record(r, record);
		else
			nat_record_free(record);
	}
	return MIN(result, 0);
}

/* The next or the previous record of the same connection, which lies outside the stretch. */
static struct nat_record *find_other(struct reading *r, const struct nat_record *t, bool next)
{
	journal_select(r->journal, NAT_LOG_TRANSLATION);
	journal_match(r->journal, "GWNAT_ID=%s", t->id);
	journal_match(r->journal, "GWNAT_EVENT=%s", next ? "end" : "start");
	sd_journal_seek_realtime_usec(r->journal,
				      t->written ? t->written : r->search->live_asked_at);
	if ((next ? sd_journal_next(r->journal) : sd_journal_previous(r->journal)) <= 0)
		return NULL;
	return nat_record_from_journal(r->journal);
}

static uint64_t end_of_boot(sd_journal *journal, const char *boot)
{
	char own[SD_ID128_STRING_MAX];
	uint64_t last = UINT64_MAX;
	sd_id128_t id = { 0 };

	sd_id128_get_boot(&id);
	if (streq(boot, sd_id128_to_string(id, own)))
		return UINT64_MAX;
	sd_journal_flush_matches(journal);
	journal_match(journal, "_BOOT_ID=%s", boot);
	if (sd_journal_seek_tail(journal) >= 0 && sd_journal_previous(journal) > 0)
		sd_journal_get_realtime_usec(journal, &last);
	return last;
}

/* One whose end was not logged is vouched for only until the log stopped, or the host did. */
static void judge_unended(struct reading *r, struct nat_record *t)
{
	struct nat_record *later = take(&r->live, t->id);

	if (!later && (r->last != UINT64_MAX || r->search->is_cut_short) &&
	    t->earliest <= r->search->span.last)
		later = find_other(r, t, true);
	if (later) {
		nat_record_inherit(later, t);
		nat_record_free(t);
		t = later;
	} else {
		t->latest = MIN(end_of_boot(r->journal, t->boot),
				log_gaps_next_switch(&r->gaps, t->written));
	}
	judge(r, t);
}

/* Conntrack notes the start only while the log is on, so one that lacks it began before that. */
static void read_live(struct reading *r)
{
	const struct log_search *search = r->search;
	uint64_t roll_call = search->writer.on ? log_gaps_last_roll_call(&r->gaps, UINT64_MAX) : 0;
	const json_t *connection;
	size_t i;

	json_array_foreach(search->live, i, connection) {
		struct nat_record *t = nat_record_from_json(connection);

		if (!t->start)
			t->earliest = roll_call ? roll_call : search->live_asked_at;
		if (nat_record_passes(t, search->filters) && !dict_get(&r->live, t->id))
			dict_add(&r->live, t->id, t);
		else
			nat_record_free(t);
	}
}

/* gwnatd may have forgotten the job by the time that the connection ends. */
static void complete(struct reading *r, struct nat_record *t)
{
	struct nat_record *start =
		t->has_start_record || t->job || !r->first ? NULL : find_other(r, t, false);

	if (start && start->start + USEC_PER_SECOND >= t->start)
		nat_record_inherit(t, start);
	nat_record_free(start);
}

static int compare_starts(const void *a, const void *b)
{
	const struct nat_record *x = *(struct nat_record *const *)a,
				*y = *(struct nat_record *const *)b;

	return (x->earliest > y->earliest) - (x->earliest < y->earliest);
}

static void conclude(struct reading *r)
{
	struct log_search *search = r->search;
	struct log_question question = { .at = search->span, .oldest_open = UINT64_MAX };

	if (!question.at.first)
		question.at.first = MIN(r->gaps.log_start, question.at.last);
	/* Any gap since the last holder could hide a later one. */
	if (!r->count && r->latest) {
		question.at.first = r->latest->latest;
		*array_push(r->answers, r->count) = r->latest;
		r->latest = NULL;
	}
	if (r->count)
		qsort(r->answers, r->count, sizeof(struct nat_record *), compare_starts);
	for (size_t i = 0; i < r->count; i++) {
		struct nat_record *t = r->answers[i];

		complete(r, t);
		if (!t->end && !t->is_live)
			question.oldest_open = MIN(question.oldest_open, t->written);
		json_array_append_new(search->translations, nat_record_to_json(t));
		nat_record_free(t);
	}
	question.answered = search->is_for_holder && r->count;
	search->doubts = log_gaps_weigh(&r->gaps, &question);
}

int nat_log_search(struct log_search *search)
{
	struct reading r = { .search = search };
	int result = search->directory ?
			     sd_journal_open_directory(&r.journal, search->directory, 0) :
			     sd_journal_open(&r.journal, SD_JOURNAL_LOCAL_ONLY);
	struct nat_record *t;

	search->translations = json_array();
	if (result < 0)
		return result;
	log_gaps_read(&r.gaps, r.journal, search->writer);
	choose_stretch(&r);
	read_live(&r);
	result = read_stretch(&r);
	dict_for_each(t, &r.unended)
		judge_unended(&r, t);
	dict_for_each(t, &r.live)
		judge(&r, t);
	conclude(&r);
	nat_record_free(r.latest);
	free(r.answers);
	log_gaps_clear(&r.gaps);
	dict_clear(&r.unended);
	dict_clear(&r.live);
	sd_journal_close(r.journal);
	return result;
}
