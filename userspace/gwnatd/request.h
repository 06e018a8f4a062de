/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_REQUEST_H
#define GWNAT_GWNATD_REQUEST_H

#include "control/protocol.h"
#include "gwnatd/daemon.h"

/* Whoever takes an answer that is not ready at once. */
struct waiter {
	void (*deliver)(struct waiter *waiter, char *answer);
};

/* One request, and its answer in the making. */
struct request {
	struct daemon *daemon;
	uid_t uid;
	json_t *json;
	json_t *result; /* an object, for the handler to fill */
	json_t *warnings;
	bool already; /* nothing needed to change */
	struct error error;
	struct waiter *waiter;
	FILE *long_answer;
	char *long_text;
	size_t long_size;
};

/* Returns one line of JSON; or NULL, and @waiter gets it in a later turn of the loop. */
char *request_answer(struct daemon *daemon, uid_t uid, const char *text, size_t length,
		     struct waiter *waiter);
char *request_refusal(const struct error *error);
/* Answers a pending request, and frees it. */
void request_finish(struct request *request);
/* For a handler that prints its result's JSON, rather than fill .result. Warnings come first. */
FILE *request_begin_long_answer(struct request *request);

/* @keys are those that @json may have, each between spaces. */
int request_check_keys(struct request *request, const json_t *json, const char *keys);
/* Leaves *@port alone if the key is absent. */
int request_port(struct request *request, const char *key, uint16_t *port);
/* Records who asked for it. */
void request_log(const struct request *request);
void request_warn(struct request *request, const char *format, ...) PRINTF(2, 3);
/* The saved model if the request says "permanent", and otherwise the running one. */
const struct model *request_model(const struct request *request);

/* Handlers return 0, -1 with request->error set, or this. Each has a row in request.c. */
#define REQUEST_PENDING 1

/* objects.c */
int handle_add(struct request *request);
int handle_remove(struct request *request);
int handle_delete(struct request *request);
int handle_edit(struct request *request);
int handle_has(struct request *request);
int handle_show(struct request *request);
int handle_list(struct request *request);
int handle_zone_of(struct request *request);

/* status.c */
int handle_status(struct request *request);

/* counters.c */
int handle_counters(struct request *request);

/* tracking/ */
int handle_nodes(struct request *request);
int handle_connections(struct request *request);
int handle_kill(struct request *request);

/* advice/ */
int handle_explain(struct request *request);
int handle_doctor(struct request *request);
int handle_propose(struct request *request);

/* configuration.c */
int handle_reload(struct request *request);
int handle_apply(struct request *request);
int handle_export(struct request *request);
int handle_diff(struct request *request);
json_t *difference_to_json(const struct difference *difference, const struct model *after);

/* host_bits.c: of prefixes in the request's items, and in a valid file. */
void warn_of_host_bits(struct request *request);
void warn_of_host_bits_in_file(struct request *request, const char *text);

/* warnings.c: advice about a change that may not do what was meant. -1 refuses the change. */
int warn_about_change(struct request *request, const struct model *before,
		      const struct model *after);
/* For a removal that found nothing to remove. */
void warn_of_remaining_cover(struct request *request, const struct object *wanted);

/* commit.c */
enum file_use {
	FILE_EDIT, /* written if the saved text changes, but never over an edit */
	FILE_REPLACE, /* likewise, but one that failed at the start may be written over */
	FILE_LOAD, /* the text came from the file */
	FILE_KEEP, /* going back: the file is right, and no check may refuse */
};

/* Makes a valid plan current, all or nothing, and uses it up. */
int plan_commit(struct request *request, struct plan *next, enum file_use use);

/* change.c */
int handle_save(struct request *request);
int handle_confirm(struct request *request);
int handle_revert(struct request *request);

typedef int edit_fn(struct request *request, struct model *model, const void *argument);

/* Edits copies of the models that the request's flags select, validates them and commits. */
int change_edit(struct request *request, edit_fn *edit, const void *argument);
/* The same, for a whole configuration in the file's format. */
int change_replace(struct request *request, const char *text, const char *file_name,
		   enum file_use use);

#endif
