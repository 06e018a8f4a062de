/* SPDX-License-Identifier: GPL-2.0 */
/* Builds a request, sends it to gwnatd and prints the answer. */
#ifndef GWNAT_GWCTL_CLI_CALL_H
#define GWNAT_GWCTL_CLI_CALL_H

#include <jansson.h>

#include "gwctl/cli/invocation.h"

typedef void render_fn(const struct invocation *in);

int request_set_text(json_t *object, const char *key, const char *text);
void request_set_kind(struct invocation *in, enum object_kind kind);
/* Looks a name up first. A @host of NULL sets nothing. */
int request_set_host(struct invocation *in, const char *key, const char *host, int family);
/* Likewise, for every address of a host list. */
int request_set_nodes(struct invocation *in, const char *key, const char *list);
/* Makes @value the request's only item. */
int request_set_item(struct invocation *in, enum item_id id, const char *value);

/* Sends the request, and keeps the answer's result. */
int call(struct invocation *in, const char *command);
/* As JSON, or through @render. */
void print_result(const struct invocation *in, render_fn *render);
int call_and_print(struct invocation *in, const char *command, render_fn *render);
/* Sends a change, and says how it went. */
int call_change(struct invocation *in, const char *command);
void render_change(const struct invocation *in);

#endif
