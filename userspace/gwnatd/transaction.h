/* SPDX-License-Identifier: GPL-2.0 */
/* The only way to change the state, the files or the kernel. */
#ifndef GWNAT_GWNATD_TRANSACTION_H
#define GWNAT_GWNATD_TRANSACTION_H

#include <sys/queue.h>
#include <jansson.h>

#include "gwnatd/advice/facts.h"
#include "gwnatd/apply/forecast.h"
#include "gwnatd/store/store.h"
#include "state/state.h"

/* Someone who waits for a change to be in full effect. */
struct settle_waiter {
	void (*resume)(struct settle_waiter *waiter);
	STAILQ_ENTRY(settle_waiter) link;
};

/* The state that is in force, and the two places that must agree with it. */
struct gateway {
	struct store *store;
	struct kernel *kernel;
	struct model *stock;
	struct state state;
	struct supplement supplement;
	char *degraded; /* why the file is not in use, or NULL */
	char *faulty_text; /* what the file held then, if it could be read */
	char *kernel_error; /* why the kernel does not match yet, or NULL */
	struct timer deadline, expiry, stale;
	STAILQ_HEAD(, settle_waiter) waiters;
};

/* For a start with nothing to fall back on. It never counts as the last good configuration. */
extern const char rescue_text[];

enum file_use {
	FILE_EDIT, /* written if the saved text changes, but never over an edit */
	FILE_REPLACE, /* likewise, but one that failed at the start may be written over */
	FILE_LOAD, /* the text came from the file */
	FILE_KEEP, /* the file is right, and neither advice nor a full disk may refuse the change */
};

struct transaction {
	struct state *next; /* it is used up; NULL if only the kernel needs attention */
	struct supplement *supplement; /* likewise; NULL if it is to stay */
	bool looks_up_again; /* what the configuration only names */
	enum file_use file;
	const char *replaces; /* an edit of the file that the new text has taken in, or NULL */
	struct author author; /* for the history, if the saved text changes */
	struct prefix ssh_client; /* which no block may come to cut off; or of no family */
	bool check_only;
	bool heeds_expectations; /* so it is refused if it breaks one */
	bool goes_back; /* a revert, or the end of a timeout */
	json_t *warnings; /* not needed with FILE_KEEP */
	json_t *notes; /* effects that are no cause for worry; if NULL, they join the warnings */

	bool changed;
	bool unsettled; /* so its answer should wait, with gateway_await() */
	/* For a check that has found a change. The caller takes both over; the second may be NULL. */
	json_t *plan;
	struct forecast *forecast;
};

/* Compiles, stages the files, reconciles the kernel and renames the files: all, or nothing. */
int transaction_run(struct gateway *gateway, struct transaction *transaction, struct error *error);

/* What advice is drawn from, as of now. */
struct facts gateway_facts(const struct gateway *gateway);

#endif
