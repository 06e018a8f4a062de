/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_API_REQUEST_H
#define GWNAT_GWNATD_API_REQUEST_H

#include <sys/types.h>
#include <jansson.h>

#include "control/origin.h"
#include "gwnatd/transaction.h"

/* Whoever takes an answer that is not ready at once. */
struct waiter {
	void (*deliver)(struct waiter *waiter, char *answer);
};

/* One request, and its answer in the making. */
struct request {
	struct gateway *gateway;
	uid_t uid;
	/* The person behind it, such as "alice" or "root". Legible, and never empty. */
	char user[ORIGIN_USER_SIZE];
	char typed[ORIGIN_COMMAND_SIZE]; /* the command, if the client gave it */
	struct prefix ssh_client; /* likewise, or of no family */
	json_t *json;
	json_t *result; /* an object, for the handler to fill */
	json_t *warnings;
	bool already; /* nothing needed to change */
	struct error error;
	struct waiter *waiter;
	struct settle_waiter settle;
	FILE *long_answer;
	char *long_text;
	size_t long_size;
};

/* Handlers return 0, -1 with request->error set, or this and call request_finish() later. */
#define REQUEST_PENDING 1

/* Each file of handlers has an array of these, which an empty one ends. */
struct command {
	const char *name;
	int (*handle)(struct request *request);
	const char *keys; /* those that it understands, each between spaces */
};

#define KEYS_FLAGS " runtime permanent check "
#define KEYS_DURATIONS " timeout revert_after "
#define KEYS_CHANGE KEYS_FLAGS KEYS_DURATIONS

struct request *request_new(struct gateway *gateway, uid_t uid, struct waiter *waiter);
/* Returns its answer, as one line of JSON, and frees it. */
char *request_conclude(struct request *request, bool refused);
char *request_refusal(const struct error *error);
/* Answers a pending request, and frees it. */
void request_finish(struct request *request);
/* For a handler that prints its result's JSON, rather than fill .result. Warnings come first. */
FILE *request_begin_long_answer(struct request *request);

/* Moves the request's "origin" into .user, .typed and .ssh_client. */
int request_take_origin(struct request *request);
/* It holds as long as the request does. */
struct author request_author(struct request *request);
/* @keys are those that @json may have, each between spaces. */
int request_check_keys(struct request *request, const json_t *json, const char *keys);
/* Leaves *@port alone if the key is absent. */
int request_port(struct request *request, const char *key, uint16_t *port);
/* Parses the text under @key. */
int request_value(struct request *request, const char *key,
		  bool (*parse)(const char *input, struct parsed *out), struct parsed *out);
/* An address or a prefix, or an array of them. @list is sorted, and empty on failure. */
int request_addresses(struct request *request, const char *key, struct address_list *list);
/* The same as an array of canonical texts, which must not be empty. NULL on failure. */
json_t *request_address_array(struct request *request, const char *key);
/* Records who asked for it. */
void request_log(const struct request *request);
/* The saved model if the request says "permanent", and otherwise the running one. */
const struct model *request_model(const struct request *request);
/* For a census that has failed with a negative errno. It ignores 0. */
void request_fail_census(struct request *request, int error);

#endif
