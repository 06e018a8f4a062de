/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_STORE_H
#define GWNAT_GWNATD_STORE_H

#include <systemd/sd-event.h>

#include "base/file.h"
#include "gwnatd/state.h"

#define CONFIG_FILE "/etc/gwnat/gwnat.conf"

struct daemon;

/* What the daemon keeps on disk besides the configuration file. */
struct store {
	char *run_state; /* the plan, where it is more than the file says */
	char *last_good; /* the last text that applied */
	char *unconfirmed; /* the hash of a file that was loaded with --revert-after */
	char *meters, *nodes; /* figures */
	char *reloaded; /* opened for writing after each reload, for inotify's sake */
	sd_event_source *settle;
	bool unsettled, failing;
};

/* store.c */
void store_name_files(struct store *store, const char *config_path, const char *socket_path);
void store_close(struct daemon *daemon);
/* The file has changed. What need not delay the answer is done a moment later. */
void store_settle_soon(struct daemon *daemon);
/* Keeps the next start from trusting @text, which the file holds. */
int store_mark_unconfirmed(struct daemon *daemon, const char *text, struct error *error);
bool store_is_unconfirmed(const struct store *store, const char *text);

/* figures.c: loading gives an empty object if there are none. A failure to save is ignored. */
json_t *figures_load(const char *path);
void figures_save(const char *path, json_t *figures);
json_t *boot_id_to_json(void);

/* run_state.c */
/* Leaves @staged empty if the file says it all. */
int run_state_stage(const struct daemon *daemon, const struct plan *plan,
		    struct staged_file *staged, struct error *error);
void run_state_publish(const struct daemon *daemon, struct staged_file *staged);
/* Adds what the last daemon knew to @plan, which is the file alone. Says whether it did. */
bool run_state_restore(const struct daemon *daemon, struct plan *plan);
void run_state_remove(const struct store *store);

#endif
