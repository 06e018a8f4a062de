/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_REQUEST_H
#define GWNAT_GWNATD_REQUEST_H

#include "control/protocol.h"
#include "gwnatd/daemon.h"

/* One request, and its answer in the making. */
struct request {
	struct daemon *daemon;
	uid_t uid;
	json_t *json;
	json_t *result; /* an object, for the handler to fill */
	json_t *warnings;
	bool already; /* nothing needed to change */
	struct error error;
};

/* Both return one line of JSON. */
char *request_answer(struct daemon *daemon, uid_t uid, const char *text, size_t length);
char *request_refusal(const struct error *error);

void request_warn(struct request *request, const char *format, ...) PRINTF(2, 3);
/* The saved model if the request says "permanent", and otherwise the running one. */
const struct model *request_model(const struct request *request);

/* Handlers return 0, or -1 with request->error set. Each has a row in request.c. */

/* objects.c */
int handle_add(struct request *request);
int handle_remove(struct request *request);
int handle_delete(struct request *request);
int handle_has(struct request *request);
int handle_show(struct request *request);
int handle_list(struct request *request);

/* status.c */
int handle_status(struct request *request);

/* counters.c */
int handle_counters(struct request *request);

/* configuration.c */
int handle_reload(struct request *request);
/* Reads the file. Returns NULL on error. */
struct model *configuration_load(const struct daemon *daemon, uint64_t *hash, struct error *error);

/* warnings.c: advice about a change that may not do what was meant. -1 refuses the change. */
int warn_about_change(struct request *request, const struct model *before,
		      const struct model *after);

/* change.c */
typedef int edit_fn(struct request *request, struct model *model, const void *argument);

/* Edits copies of the models that the request's flags select, validates them and commits. */
int change_edit(struct request *request, edit_fn *edit, const void *argument);
/*
 * Makes two valid models current, all or nothing, and frees them if it does not. Either may
 * be NULL to leave that one alone. A new @saved is written to the file.
 */
int change_commit(struct request *request, struct model *running, struct model *saved);

#endif
