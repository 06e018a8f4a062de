/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps each text that the saved configuration has had, with who made it. */
#ifndef GWNAT_GWNATD_STORE_VERSIONS_H
#define GWNAT_GWNATD_STORE_VERSIONS_H

#include "gwnatd/store/kept_file.h"
#include "history/history.h"
#include "state/state.h"

/* The texts are legible. All zeroes is the daemon itself. */
struct author {
	uid_t uid;
	const char *user, *command;
};

/* What a transaction does to the state. */
struct revision {
	const struct state *old, *next;
	const struct author *author;
};

struct versions {
	struct history history;
	/* Who made the changes that await confirmation, and how; NULL if there are none. */
	json_t *unconfirmed;
	struct kept_file *unconfirmed_file;
	char *failure; /* why some are not where they belong, as a sentence; or NULL */
	struct timer retry;
};

/* Each of the three names a file that the history's names begin with. The last two may be NULL. */
void versions_init(struct versions *versions, sd_event *loop, struct kept_file *unconfirmed_file,
		   const char *home, const char *spare, const char *until_reboot);
/* Only once no other daemon can be using the files. @file_text may be NULL. */
void versions_open(struct versions *versions, const char *file_text);
void versions_uninit(struct versions *versions);

/* Puts the new text on the disk, if there is one. Commit or discard it. */
int versions_stage(struct versions *versions, const struct revision *revision, bool writes_file,
		   struct error *error);
void versions_commit(struct versions *versions, const struct revision *revision);
void versions_discard(struct versions *versions);

#endif
