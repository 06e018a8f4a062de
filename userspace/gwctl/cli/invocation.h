/* SPDX-License-Identifier: GPL-2.0 */
/* One run of gwctl. Functions that take it and return an int give an exit status. */
#ifndef GWNAT_GWCTL_CLI_INVOCATION_H
#define GWNAT_GWCTL_CLI_INVOCATION_H

#include <sys/un.h>
#include <jansson.h>

#include "gwctl/cli/command.h"

struct invocation {
	char *const *words; /* as typed; NULL while completing */

	/* What the parser found. */
	const struct command *command;
	const struct command *verb; /* the same as .command, if there is none */
	char title[64]; /* "gwctl zone add" */
	json_t *arguments; /* the words that are neither options nor verbs */
	json_t *options; /* their values, by name; items are only in .request */
	bool json;

	/* The exchange with the daemon. */
	struct sockaddr_un address;
	unsigned int wait_seconds; /* for a daemon that does not answer yet */
	bool quiet; /* its warnings are not printed */
	bool mute; /* nor are its refusals, or its silence */
	char warning[160]; /* the last answer's first */
	bool breaks_expectation; /* the last refusal was for that */
	json_t *origin; /* who asks, once a request has been sent */
	json_t *request; /* being built */
	json_t *result; /* once it has answered */
};

void invocation_init(struct invocation *in);
void invocation_uninit(struct invocation *in);

/* NULL if there are fewer. */
const char *argument_at(const struct invocation *in, size_t index);
bool option_given(const struct invocation *in, const char *name);
/* NULL if it was not given. Of a list, this is the last value. */
const char *option_text(const struct invocation *in, const char *name);
/* Of a duration, this is the seconds. */
unsigned long option_number(const struct invocation *in, const char *name, unsigned long fallback);
bool has_items(const struct invocation *in);

#endif
