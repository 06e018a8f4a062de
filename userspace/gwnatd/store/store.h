/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_STORE_STORE_H
#define GWNAT_GWNATD_STORE_STORE_H

#include <systemd/sd-event.h>

#include "base/dict.h"
#include "gwnatd/store/expect_file.h"
#include "gwnatd/store/kept_file.h"
#include "gwnatd/store/versions.h"

#define CONFIG_FILE "/etc/gwnat/gwnat.conf"

enum kept {
	KEPT_LAST_GOOD, /* the last configuration that applied */
	KEPT_SNAPSHOT, /* the state, where it is more than the configuration file says */
	KEPT_AUTHORS, /* of the changes that await confirmation */
	KEPT_COUNTERS,
	KEPT_NODES,
	KEPT_SYSCTLS, /* the values that the daemon found */
	KEPT_NAMES, /* the addresses that DNS has given for the names in sets */
	/* These outlast a boot, as the first does. */
	KEPT_HOSTS, /* the addresses of host lists */
	KEPT_GRANTS,
	KEPT_BLOCKS,
	KEPT_COUNT
};

/* The daemon's files. */
struct store {
	const char *config_path;
	const char *stem; /* of the paths of the files that outlast a boot */
	sd_event *loop;
	struct dict feeds; /* a struct kept_file with the last good contents, by its path */
	struct kept_file kept[KEPT_COUNT];
	struct versions versions;
	struct expect_file expect;
	char *unconfirmed; /* the hash of a file that was loaded with --revert-after */
	char *reloaded; /* opened for writing after each reload, for inotify's sake */
	struct timer sync;
};

void store_open(struct store *store, sd_event *loop, const char *config_path,
		const char *socket_path);
void store_close(struct store *store);
/* Deletes the files that hold for one boot only. */
void store_forget_boot(struct store *store);
/* A sentence about a write that is being retried, or NULL. */
const char *store_failure(const struct store *store);

/* For the file of a set. */
struct kept_file *store_feed_copy(struct store *store, const char *path);
void store_keep_last_good(struct store *store, const char *text);
/* What the configuration file holds has applied, and awaits no confirmation. */
void store_trust(struct store *store);
/* Keeps the next start from trusting @text, which the file holds. It uses @good_text instead. */
int store_mark_unconfirmed(struct store *store, const char *text, const char *good_text,
			   struct error *error);
bool store_is_unconfirmed(const struct store *store, const char *text);
void store_announce_reload(const struct store *store);

#endif
