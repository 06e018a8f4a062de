// SPDX-License-Identifier: GPL-2.0
/* Reads the NAT log back from the journal. */
#include "gwctl/common/nat_log.h"

#include <sys/param.h>

#include "base/dict.h"
#include "base/json.h"
#include "control/nat_log.h"
#include "gwctl/common/journal.h"
#include "model/address_syntax.h"

/* One translation, from its records. A time that is not known is 0. */
struct binding {
	char tuple[5 * JOURNAL_FIELD_SIZE]; /* no two can hold the same at once */
	char id[JOURNAL_FIELD_SIZE], boot[JOURNAL_FIELD_SIZE];
	json_t *json;
	uint64_t start, end;
	uint64_t earliest, latest; /* the bounds that hold even so */
	uint64_t written;
};

struct history {
	struct log_gaps gaps;
	uint64_t oldest_open; /* when the first answer that has no end was logged */
	json_t *latest; /* the last that ended before the time, or NULL */
	uint64_t latest_end;
	struct binding **bindings;
	size_t count;
	struct dict unended; /* by tuple */
};

static json_t *record_to_json(sd_journal *journal)
{
	char text[4][JOURNAL_FIELD_SIZE];

	return json_pack("{s:s, s:s, s:I, s:s, s:I, s:s, s:I}", "protocol",
			 journal_field(journal, "GWNAT_PROTOCOL", text[0]), "node",
			 journal_field(journal, "GWNAT_NODE", text[1]), "node_port",
			 journal_number(journal, "GWNAT_NODE_PORT"), "public",
			 journal_field(journal, "GWNAT_PUBLIC", text[2]), "public_port",
			 journal_number(journal, "GWNAT_PUBLIC_PORT"), "remote",
			 journal_field(journal, "GWNAT_REMOTE", text[3]), "remote_port",
			 journal_number(journal, "GWNAT_REMOTE_PORT"));
}

static void read_job(sd_journal *journal, json_t *json)
{
	const size_t skipped = strlen("GWNAT_JOB=");
	const void *data;
	size_t length;

	if (sd_journal_get_data(journal, "GWNAT_JOB", &data, &length) >= 0)
		json_object_set_new(json, "job",
				    json_stringn((const char *)data + skipped, length - skipped));
}

static struct binding *read_binding(sd_journal *journal)
{
	struct binding *t = xzalloc(sizeof(*t));
	uint64_t since_boot = 0;
	sd_id128_t boot;

	t->json = record_to_json(journal);
	read_job(journal, t->json);
	t->start = journal_number(journal, "GWNAT_START_USEC");
	t->end = journal_number(journal, "GWNAT_END_USEC");
	journal_field(journal, "GWNAT_ID", t->id);
	journal_field(journal, "_BOOT_ID", t->boot);
	snprintf(t->tuple, sizeof(t->tuple), "%s %s %s %lld", t->boot,
		 json_text(t->json, "protocol"), json_text(t->json, "remote"),
		 json_count(t->json, "remote_port"));
	sd_journal_get_realtime_usec(journal, &t->written);
	sd_journal_get_monotonic_usec(journal, &since_boot, &boot);
	t->earliest = t->start ? t->start : t->written - since_boot;
	t->latest = t->end;
	return t;
}

static void add_record(struct history *history, struct binding *record)
{
	struct dict_entry *entry = dict_find(&history->unended, record->tuple);
	struct binding *before = entry ? entry->value : NULL;

	if (before) {
		dict_remove(&history->unended, entry);
		before->latest = record->start ? record->start : record->end;
		/* A later record of the same connection tells all that this one did. */
		if (streq(before->id, record->id)) {
			if (!record->start || before->start < record->start)
				record->start = before->start;
			record->earliest = record->start;
			json_object_set(record->json, "job", json_object_get(before->json, "job"));
			before->earliest = UINT64_MAX;
		}
	}
	if (!record->end)
		dict_add(&history->unended, record->tuple, record);
	*array_push(history->bindings, history->count) = record;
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

static json_t *time_to_json(uint64_t usec)
{
	char text[MOMENT_TEXT_MAX];

	return usec ? json_string(moment_text(usec, text)) : json_null();
}

/* One whose end was not logged is vouched for only until the log stopped, or the host did. */
static uint64_t latest_of(const struct history *history, sd_journal *journal,
			  const struct binding *t)
{
	uint64_t latest = t->latest ? t->latest : end_of_boot(journal, t->boot);

	return t->end ? latest : MIN(latest, log_gaps_next_switch(&history->gaps, t->written));
}

static void judge(struct log_search *search, struct history *history, sd_journal *journal,
		  const struct binding *t)
{
	uint64_t end;

	if (t->earliest > search->at.last || !log_search_covers(search, t->json))
		return;
	json_object_set_new(t->json, "start", time_to_json(t->start));
	json_object_set_new(t->json, "end", time_to_json(t->end));
	end = latest_of(history, journal, t);
	if (end < search->at.first) {
		json_decref(history->latest);
		history->latest = json_incref(t->json);
		history->latest_end = end;
		return;
	}
	json_array_append(search->translations, t->json);
	if (!t->end)
		history->oldest_open = MIN(history->oldest_open, t->written);
}

bool log_search_covers(const struct log_search *search, const json_t *translation)
{
	struct parsed remote = { 0 };

	parse_address(json_text(translation, "remote"), &remote);
	return json_count(translation, "public_port") == search->public.port &&
	       (!search->remote.family || prefix_contains(&search->remote, &remote.value.prefix));
}

static int read_records(const struct log_search *search, struct history *history,
			sd_journal *journal)
{
	char address[ADDRESS_TEXT_MAX];
	int result;

	journal_select(journal, NAT_LOG_TRANSLATION);
	journal_match(journal, "GWNAT_PUBLIC=%s", prefix_text(&search->public.address, address));
	journal_match(journal, "GWNAT_PUBLIC_PORT=%u", search->public.port);
	sd_journal_seek_head(journal);
	while ((result = sd_journal_next(journal)) > 0)
		add_record(history, read_binding(journal));
	return result;
}

static void conclude(struct log_search *search, const struct history *history)
{
	struct log_question question = { .at = search->at, .oldest_open = history->oldest_open };

	/* Any gap since the last holder could hide a later one. */
	if (search->or_latest && !json_array_size(search->translations) && history->latest) {
		json_array_append(search->translations, history->latest);
		question.at.first = history->latest_end;
	}
	question.answered = json_array_size(search->translations);
	search->doubts = log_gaps_weigh(&history->gaps, &question);
}

int nat_log_search(struct log_search *search)
{
	struct history history = { .oldest_open = UINT64_MAX };
	sd_journal *journal;
	int result = search->directory ? sd_journal_open_directory(&journal, search->directory, 0) :
					 sd_journal_open(&journal, SD_JOURNAL_LOCAL_ONLY);

	search->translations = json_array();
	if (result < 0)
		return result;
	log_gaps_read(&history.gaps, journal, search->writer);
	result = read_records(search, &history, journal);
	for (size_t i = 0; i < history.count; i++) {
		judge(search, &history, journal, history.bindings[i]);
		json_decref(history.bindings[i]->json);
		free(history.bindings[i]);
	}
	conclude(search, &history);
	json_decref(history.latest);
	free(history.bindings);
	log_gaps_clear(&history.gaps);
	dict_clear(&history.unended);
	sd_journal_close(journal);
	return result;
}
