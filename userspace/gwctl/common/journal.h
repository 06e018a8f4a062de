/* SPDX-License-Identifier: GPL-2.0 */
/* Selects entries of the journal, and reads their fields. */
#ifndef GWNAT_GWCTL_COMMON_JOURNAL_H
#define GWNAT_GWCTL_COMMON_JOURNAL_H

#include <systemd/sd-journal.h>

#include "base/util.h"

#define JOURNAL_FIELD_SIZE 64

/* Starts afresh, before the first of root's entries with that MESSAGE_ID=. */
void journal_select(sd_journal *journal, const char *message_id);
void journal_match(sd_journal *journal, const char *format, ...) PRINTF(2, 3);

/* An absent field reads as "" or 0. The text is made printable. */
const char *journal_field(sd_journal *journal, const char *name, char text[JOURNAL_FIELD_SIZE]);
uint64_t journal_number(sd_journal *journal, const char *name);
/* When the entry was written. */
uint64_t journal_time(sd_journal *journal);

#endif
