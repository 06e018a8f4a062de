// SPDX-License-Identifier: GPL-2.0
#include "gwctl/common/journal.h"

#include "base/text.h"
#include "control/nat_log.h"

void journal_match(sd_journal *journal, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = xvasprintf(format, arguments);
	va_end(arguments);
	sd_journal_add_match(journal, text, 0);
	free(text);
}

void journal_select(sd_journal *journal, const char *message_id)
{
	sd_journal_flush_matches(journal);
	sd_journal_add_match(journal, message_id, 0);
	sd_journal_add_match(journal, NAT_LOG_FROM_ROOT, 0);
	sd_journal_seek_head(journal);
}

const char *journal_field(sd_journal *journal, const char *name, char text[JOURNAL_FIELD_SIZE])
{
	size_t length, skipped = strlen(name) + 1;
	const void *data;

	*text = '\0';
	if (sd_journal_get_data(journal, name, &data, &length) >= 0)
		snprintf(text, JOURNAL_FIELD_SIZE, "%.*s", (int)(length - skipped),
			 (const char *)data + skipped);
	return copy_printable(text, JOURNAL_FIELD_SIZE, text);
}

uint64_t journal_number(sd_journal *journal, const char *name)
{
	char text[JOURNAL_FIELD_SIZE];

	return strtoull(journal_field(journal, name, text), NULL, 10);
}

uint64_t journal_time(sd_journal *journal)
{
	uint64_t usec = 0;

	sd_journal_get_realtime_usec(journal, &usec);
	return usec;
}
