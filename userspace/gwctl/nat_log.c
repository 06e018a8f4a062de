// SPDX-License-Identifier: GPL-2.0
/* Reads the NAT log back from the journal. */
#include "gwctl/nat_log.h"

#include <systemd/sd-journal.h>

#include "control/nat_log.h"
#include "control/protocol.h"

/* Any user can write to the journal, but journald alone sets this field. */
#define FROM_ROOT "_UID=0"
#define FIELD_SIZE 64
#define LOSS_WINDOW_USEC (USEC_PER_SECOND * 3600 * LOSS_WINDOW_HOURS)

/* One translation, from its records. A time that is not known is 0. */
struct tenancy {
	char tuple[5 * FIELD_SIZE]; /* no two can hold the same at once */
	char id[FIELD_SIZE], boot[FIELD_SIZE];
	json_t *json;
	uint64_t start, end;
	uint64_t earliest, latest; /* the bounds that hold even so */
};

struct history {
	struct tenancy **tenancies;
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

static struct tenancy *read_tenancy(sd_journal *journal)
{
	struct tenancy *t = xzalloc(sizeof(*t));
	uint64_t written = 0, since_boot = 0;
	sd_id128_t boot;

	t->json = record_to_json(journal);
	t->start = number(journal, "GWNAT_START_USEC");
	t->end = number(journal, "GWNAT_END_USEC");
	field(journal, "GWNAT_ID", t->id);
	field(journal, "_BOOT_ID", t->boot);
	snprintf(t->tuple, sizeof(t->tuple), "%s %s %s %lld", t->boot,
		 json_text(t->json, "protocol"), json_text(t->json, "remote"),
		 json_count(t->json, "remote_port"));
	sd_journal_get_realtime_usec(journal, &written);
	sd_journal_get_monotonic_usec(journal, &since_boot, &boot);
	t->earliest = t->start ? t->start : written - since_boot;
	t->latest = t->end;
	return t;
}

static void add_record(struct history *history, struct tenancy *record)
{
	struct dict_entry *entry = dict_find(&history->unended, record->tuple);
	struct tenancy *before = entry ? entry->value : NULL;

	if (before) {
		dict_remove(&history->unended, entry);
		before->latest = record->start ? record->start : record->end;
		/* Its end tells all that its start did, and the kernel's own times. */
		if (record->end && streq(before->id, record->id)) {
			record->earliest = record->start =
				record->start ? record->start : before->start;
			before->earliest = UINT64_MAX;
		}
	}
	if (!record->end)
		dict_add(&history->unended, record->tuple, record);
	*array_push(history->tenancies, history->count) = record;
}

/* No connection outlives its boot. */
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

static void judge(struct log_search *search, sd_journal *journal, const struct tenancy *t)
{
	if (t->earliest > search->at.last)
		return;
	json_object_set_new(t->json, "start", time_to_json(t->start));
	json_object_set_new(t->json, "end", time_to_json(t->end));
	if ((t->latest ? t->latest : end_of_boot(journal, t->boot)) >= search->at.first) {
		json_array_append(search->translations, t->json);
	} else {
		json_decref(search->latest);
		search->latest = json_incref(t->json);
	}
}

static int find_translations(struct log_search *search, sd_journal *journal)
{
	char address[ADDRESS_TEXT_MAX];
	struct history history = { 0 };
	int result;

	select_records(journal, NAT_LOG_TRANSLATION);
	search->has_log = sd_journal_next(journal) > 0;
	match(journal, "GWNAT_PUBLIC=%s", prefix_text(&search->public.address, address));
	match(journal, "GWNAT_PUBLIC_PORT=%u", search->public.port);
	sd_journal_seek_head(journal);
	while ((result = sd_journal_next(journal)) > 0)
		add_record(&history, read_tenancy(journal));
	for (size_t i = 0; i < history.count; i++) {
		judge(search, journal, history.tenancies[i]);
		json_decref(history.tenancies[i]->json);
		free(history.tenancies[i]);
	}
	free(history.tenancies);
	dict_clear(&history.unended);
	return result;
}

static void count_losses(struct log_search *search, sd_journal *journal)
{
	uint64_t written;

	select_records(journal, NAT_LOG_LOSS);
	sd_journal_seek_head(journal);
	while (sd_journal_next(journal) > 0)
		if (sd_journal_get_realtime_usec(journal, &written) >= 0 &&
		    written + LOSS_WINDOW_USEC >= search->at.first &&
		    written <= search->at.last + LOSS_WINDOW_USEC)
			search->lost += number(journal, "GWNAT_LOST");
}

int nat_log_search(struct log_search *search)
{
	sd_journal *journal;
	int result = search->directory ? sd_journal_open_directory(&journal, search->directory, 0) :
					 sd_journal_open(&journal, SD_JOURNAL_LOCAL_ONLY);

	search->translations = json_array();
	if (result < 0)
		return result;
	result = find_translations(search, journal);
	count_losses(search, journal);
	sd_journal_close(journal);
	return result;
}
