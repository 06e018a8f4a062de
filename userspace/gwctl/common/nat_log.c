// SPDX-License-Identifier: GPL-2.0
/* Reads the NAT log back from the journal. */
#include "gwctl/common/nat_log.h"

#include <systemd/sd-journal.h>

#include "base/dict.h"
#include "base/json.h"
#include "base/text.h"
#include "control/nat_log.h"
#include "model/address_syntax.h"

/* Any user can write to the journal, but journald alone sets this field. */
#define FROM_ROOT "_UID=0"
#define FIELD_SIZE 64
#define LOSS_WINDOW_USEC (USEC_PER_SECOND * 3600 * LOSS_WINDOW_HOURS)

/* One translation, from its records. A time that is not known is 0. */
struct binding {
	char tuple[5 * FIELD_SIZE]; /* no two can hold the same at once */
	char id[FIELD_SIZE], boot[FIELD_SIZE];
	json_t *json;
	uint64_t start, end;
	uint64_t earliest, latest; /* the bounds that hold even so */
	uint64_t written;
};

/* The log paused, resumed or lost records. */
struct gap {
	uint64_t written, lost;
	bool paused;
};

struct history {
	struct gap *gaps;
	size_t gap_count;
	uint64_t doubt_since; /* a loss from then on may bear on the answer */
	struct binding **bindings;
	size_t count;
	struct dict unended; /* by tuple */
};

static const char *field(sd_journal *journal, const char *name, char text[FIELD_SIZE])
{
	size_t length, skipped = strlen(name) + 1;
	const void *data;

	*text = '\0';
	if (sd_journal_get_data(journal, name, &data, &length) >= 0)
		snprintf(text, FIELD_SIZE, "%.*s", (int)(length - skipped),
			 (const char *)data + skipped);
	return copy_printable(text, FIELD_SIZE, text);
}

static uint64_t number(sd_journal *journal, const char *name)
{
	char text[FIELD_SIZE];

	return strtoull(field(journal, name, text), NULL, 10);
}

PRINTF(2, 3) static void match(sd_journal *journal, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = xvasprintf(format, arguments);
	va_end(arguments);
	sd_journal_add_match(journal, text, 0);
	free(text);
}

static void select_records(sd_journal *journal, const char *message_id)
{
	sd_journal_flush_matches(journal);
	match(journal, "%s", message_id);
	match(journal, FROM_ROOT);
}

static json_t *record_to_json(sd_journal *journal)
{
	char text[4][FIELD_SIZE];

	return json_pack("{s:s, s:s, s:I, s:s, s:I, s:s, s:I}", "protocol",
			 field(journal, "GWNAT_PROTOCOL", text[0]), "node",
			 field(journal, "GWNAT_NODE", text[1]), "node_port",
			 number(journal, "GWNAT_NODE_PORT"), "public",
			 field(journal, "GWNAT_PUBLIC", text[2]), "public_port",
			 number(journal, "GWNAT_PUBLIC_PORT"), "remote",
			 field(journal, "GWNAT_REMOTE", text[3]), "remote_port",
			 number(journal, "GWNAT_REMOTE_PORT"));
}

static struct binding *read_binding(sd_journal *journal)
{
	struct binding *t = xzalloc(sizeof(*t));
	uint64_t since_boot = 0;
	sd_id128_t boot;

	t->json = record_to_json(journal);
	t->start = number(journal, "GWNAT_START_USEC");
	t->end = number(journal, "GWNAT_END_USEC");
	field(journal, "GWNAT_ID", t->id);
	field(journal, "_BOOT_ID", t->boot);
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
	match(journal, "_BOOT_ID=%s", boot);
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

	for (size_t i = 0; !t->end && i < history->gap_count; i++)
		if (!history->gaps[i].lost && history->gaps[i].written > t->written &&
		    history->gaps[i].written < latest)
			latest = history->gaps[i].written;
	return latest;
}

static void judge(struct log_search *search, struct history *history, sd_journal *journal,
		  const struct binding *t)
{
	if (t->earliest > search->at.last || !log_search_covers(search, t->json))
		return;
	json_object_set_new(t->json, "start", time_to_json(t->start));
	json_object_set_new(t->json, "end", time_to_json(t->end));
	if (latest_of(history, journal, t) < search->at.first) {
		json_decref(search->latest);
		search->latest = json_incref(t->json);
		return;
	}
	json_array_append(search->translations, t->json);
	if (!t->end && t->written < history->doubt_since)
		history->doubt_since = t->written;
}

bool log_search_covers(const struct log_search *search, const json_t *translation)
{
	struct parsed remote = { 0 };

	parse_address(json_text(translation, "remote"), &remote);
	return json_count(translation, "public_port") == search->public.port &&
	       (!search->remote.family || prefix_contains(&search->remote, &remote.value.prefix));
}

static void read_gaps(struct history *history, sd_journal *journal)
{
	char event[FIELD_SIZE];

	select_records(journal, NAT_LOG_GAP);
	while (sd_journal_next(journal) > 0) {
		struct gap *gap = array_push(history->gaps, history->gap_count);

		*gap = (struct gap){ .lost = number(journal, "GWNAT_LOST"),
				     .paused = streq(field(journal, "GWNAT_EVENT", event),
						     "paused") };
		sd_journal_get_realtime_usec(journal, &gap->written);
	}
}

static int read_records(const struct log_search *search, struct history *history,
			sd_journal *journal)
{
	char address[ADDRESS_TEXT_MAX];
	int result;

	select_records(journal, NAT_LOG_TRANSLATION);
	match(journal, "GWNAT_PUBLIC=%s", prefix_text(&search->public.address, address));
	match(journal, "GWNAT_PUBLIC_PORT=%u", search->public.port);
	sd_journal_seek_head(journal);
	while ((result = sd_journal_next(journal)) > 0)
		add_record(history, read_binding(journal));
	return result;
}

static void weigh_gaps(struct log_search *search, const struct history *history)
{
	search->has_log = history->gap_count || history->count;
	for (size_t i = 0; i < history->gap_count; i++) {
		const struct gap *gap = &history->gaps[i];

		if (gap->written >= history->doubt_since &&
		    gap->written <= search->at.last + LOSS_WINDOW_USEC)
			search->lost += gap->lost;
		if (!gap->lost && gap->written <= search->at.last)
			search->paused = gap->paused;
	}
}

int nat_log_search(struct log_search *search)
{
	struct history history = { 0 };
	sd_journal *journal;
	int result = search->directory ? sd_journal_open_directory(&journal, search->directory, 0) :
					 sd_journal_open(&journal, SD_JOURNAL_LOCAL_ONLY);

	search->translations = json_array();
	if (result < 0)
		return result;
	if (search->at.first > LOSS_WINDOW_USEC)
		history.doubt_since = search->at.first - LOSS_WINDOW_USEC;
	read_gaps(&history, journal);
	result = read_records(search, &history, journal);
	for (size_t i = 0; i < history.count; i++) {
		judge(search, &history, journal, history.bindings[i]);
		json_decref(history.bindings[i]->json);
		free(history.bindings[i]);
	}
	weigh_gaps(search, &history);
	free(history.bindings);
	free(history.gaps);
	dict_clear(&history.unended);
	sd_journal_close(journal);
	return result;
}
