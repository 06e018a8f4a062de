/* SPDX-License-Identifier: GPL-2.0 */
/* A file of the daemon's own. A write that fails is logged, and retried until it succeeds. */
#ifndef GWNAT_GWNATD_STORE_KEPT_FILE_H
#define GWNAT_GWNATD_STORE_KEPT_FILE_H

#include <systemd/sd-event.h>

#include "base/file.h"
#include "base/timer.h"

/* What need not delay an answer goes to the disk this much later. */
#define SYNC_DELAY_USEC 100000

struct kept_file {
	char *path;
	/*
	 * It is for a later boot. It goes to the disk a moment after each write, and contents that
	 * could not be replaced are moved aside, so that no start trusts them.
	 */
	bool durable;
	bool old_will_do; /* better than nothing, so they stay */
	char *unwritten; /* the text that is being retried, or NULL */
	char *failure; /* why, as a sentence */
	struct timer timer;
};

/* Takes over @path. */
void kept_file_init(struct kept_file *file, sd_event *loop, char *path, bool durable);
void kept_file_uninit(struct kept_file *file);
/* Does at once what was put off. */
void kept_file_flush(struct kept_file *file);

/* NULL if there is none. The caller frees it. */
char *kept_file_read(const struct kept_file *file);
void kept_file_write(struct kept_file *file, const char *text);
/* The same, for a text that the caller has staged because it wanted to hear of a failure. */
void kept_file_publish(struct kept_file *file, struct staged_file *staged, const char *text);
void kept_file_remove(struct kept_file *file);

#endif
