/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sends translations to the journal. sd_journal_send() would wait for a busy journald, and says
 * nothing of an absent one, so this speaks the native protocol, with a queue of its own.
 */
#ifndef GWNAT_GWNATD_CONNTRACK_NAT_LOG_H
#define GWNAT_GWNATD_CONNTRACK_NAT_LOG_H

#include <sys/queue.h>
#include <systemd/sd-event.h>

#include "base/timer.h"
#include "gwnatd/conntrack/connection.h"
#include "gwnatd/conntrack/jobs.h"
#include "gwnatd/conntrack/nat_batch.h"
#include "gwnatd/conntrack/walker.h"
#include "gwnatd/counters/counters.h"

struct nat_log {
	sd_event *loop;
	struct counters *counters;
	const struct jobs *jobs;
	bool on;
	int fd; /* -1 while there is no journal */
	sd_event_source *writable;
	STAILQ_HEAD(, record) queue;
	size_t queued;
	uint64_t untold_losses, untold_since_usec;
	struct nat_batch batch;
	struct timer batch_timer;
	bool has_complained;
};

void nat_log_init(struct nat_log *log, sd_event *loop, struct counters *counters,
		  const struct jobs *jobs);
/* Gives the journal a moment to take what is queued. */
void nat_log_uninit(struct nat_log *log);

/* Also logs each translation that lives, so one that is not logged must have ended meanwhile. */
void nat_log_resume(struct nat_log *log, struct walker *walker, struct locator *locator);
void nat_log_pause(struct nat_log *log);
void nat_log_write(struct nat_log *log, const struct conntrack_entry *entry,
		   const struct connection *connection);
void nat_log_note_loss(struct nat_log *log, uint32_t events);
/* For how long the journal has lacked a record, or the news of its loss. */
uint64_t nat_log_delay_usec(const struct nat_log *log);

#endif
