// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/conntrack/nat_batch.h"

#include <inttypes.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

#include "control/nat_log.h"

/* Unlike any other of this host, and needs no entropy at boot. */
void nat_batch_reset(struct nat_batch *batch)
{
	static uint64_t next;

	if (!next)
		next = clock_usec(CLOCK_REALTIME);
	*batch = (struct nat_batch){ 0 };
	snprintf(batch->field, sizeof(batch->field), NAT_LOG_BATCH "=%x-%" PRIx64, getpid(),
		 next++);
}

/* An open journal would keep deleted files on the disk. */
static void count_stored(const struct nat_batch *batch, uint64_t *records, bool *losses)
{
	sd_journal *journal;
	const void *data;
	size_t length;

	*records = *losses = 0;
	if (sd_journal_open(&journal, SD_JOURNAL_LOCAL_ONLY | SD_JOURNAL_SYSTEM) < 0)
		return;
	sd_journal_add_match(journal, batch->field, 0);
	sd_journal_add_match(journal, NAT_LOG_FROM_ROOT, 0);
	for (bool first = true; sd_journal_next(journal) > 0; first = false)
		if (first && sd_journal_get_data(journal, "GWNAT_LOST", &data, &length) >= 0)
			*losses = true;
		else if (*records < batch->records)
			++*records;
	sd_journal_close(journal);
}

void nat_batch_read_back(struct nat_batch *batch)
{
	uint64_t records;
	bool losses;

	count_stored(batch, &records, &losses);
	/* A file that is rotated while the journal is being opened can be missed. */
	if (records < batch->records)
		count_stored(batch, &records, &losses);
	batch->records -= records;
	if (losses)
		batch->losses = 0;
}
