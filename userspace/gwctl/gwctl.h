/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_GWCTL_H
#define GWNAT_GWCTL_GWCTL_H

#include <jansson.h>
#include <sys/un.h>

#include "model/item.h"

#define EXIT_REFUSED 1
#define EXIT_USAGE 2
#define EXIT_NO_DAEMON 3

#define JSON_PRECISION JSON_REAL_PRECISION(12)

struct table;

struct invocation {
	const struct command *command;
	char **words; /* what is left of the command line; ends with NULL */
	struct sockaddr_un address;
	bool json;
	bool quiet; /* the daemon's warnings are not printed */
	bool mute; /* nor are its refusals, or its silence */
	char warning[160]; /* the last answer's first */
	bool misused; /* a complaint about an option has been printed */
	json_t *request; /* being built */
	json_t *result; /* once the daemon has answered */
};

/* One row of the table in main.c. Functions that return an int give an exit status. */
struct command {
	const char *name;
	const char *summary;
	int (*run)(struct invocation *in);
	void (*help)(const struct command *command);
	enum object_kind kind;
};

/* words.c */
PRINTF(1, 2) int usage_error(const char *format, ...);
/* The next word, unless it is an option. */
const char *take_word(struct invocation *in);
/* Consumes the next word if it is --NAME. */
bool take_flag(struct invocation *in, const char *name);
/* Consumes --NAME VALUE or --NAME=VALUE. *@value is NULL if that is missing. */
bool take_option(struct invocation *in, const char *name, const char **value);
/* Each of these consumes its word or option if that is next. A bad value sets .misused. */
bool take_verb(struct invocation *in, const char *word, bool *given);
bool take_switch(struct invocation *in, const char *name, bool *given);
bool take_text(struct invocation *in, const char *name, const char **value);
bool take_number(struct invocation *in, const char *name, unsigned long max, unsigned long *number);
bool take_seconds(struct invocation *in, const char *name, unsigned long *seconds);
/* Seconds, or such as 1h30m. Returns 0 for anything else. */
unsigned long read_duration(const char *text);
/* Copies --runtime, --permanent and, for a change, its other options into the request. */
bool take_scope_option(struct invocation *in, bool change);
/* Complains of any word that is left. */
int expect_end(struct invocation *in);
void print_change_options(void);
void print_duration(json_int_t seconds);

/* input.c: both print their complaints. The path "-" is standard input. */
char *read_input(const char *path);
int read_entries(const char *path, json_t *entries);

/* call.c */
void print_complaint(const char *text);
int request_set_text(json_t *object, const char *key, const char *text);
/* Sends the request, and keeps the answer's result. */
int call(struct invocation *in, const char *command, unsigned int wait_seconds);
void print_json(const json_t *json);
void print_result(const struct invocation *in, void (*render)(const struct invocation *in));
/* Takes no more words, asks, and prints the result: as JSON, or through @render. */
int call_and_print(struct invocation *in, const char *command, unsigned int wait_seconds,
		   void (*render)(const struct invocation *in));
void render_change(const struct invocation *in);
/* Takes the remaining options, sends a change and says how it went. */
int call_change(struct invocation *in, const char *command);

/* objects.c */
int run_object(struct invocation *in);
void help_object(const struct command *command);
/* For a kind that has one object. Any @verb but "add" and "remove" shows it. */
int run_section(struct invocation *in, const char *verb);

/* settings.c */
int run_settings(struct invocation *in);
void help_settings(const struct command *command);
int run_fastpath(struct invocation *in);
void help_fastpath(const struct command *command);
int run_zone_default(struct invocation *in);

/* configuration.c */
/* For a command that takes only the options of a change. */
int run_plain_change(struct invocation *in);
void help_reload(const struct command *command);
void help_save(const struct command *command);
void help_confirm(const struct command *command);
int run_apply(struct invocation *in);
void help_apply(const struct command *command);
int run_export(struct invocation *in);
void help_export(const struct command *command);
int run_diff(struct invocation *in);
void help_diff(const struct command *command);
void print_difference(const json_t *difference);

/* import.c */
int run_import(struct invocation *in);
void help_import(const struct command *command);

/* direct.c */
int run_direct(struct invocation *in);
void help_direct(const struct command *command);

/* ha/ */
int run_ha(struct invocation *in);
void help_ha(const struct command *command);

/* routes.c */
int run_route(struct invocation *in);
void help_route(const struct command *command);

/* status.c */
int run_status(struct invocation *in);
void help_status(const struct command *command);

/* counters.c */
int run_counters(struct invocation *in);
void help_counters(const struct command *command);

/* prometheus.c: to standard output if @path is NULL. */
int print_metrics(struct invocation *in, const char *path);

/* rates.c */
double seconds_between(const json_t *before, const json_t *now);
/* An object of the rows, by their member @key. */
json_t *index_by(const json_t *rows, const char *key);
json_t *rate_of(const json_t *now, const json_t *before, const char *key, double seconds);

/* nodes.c and top.c */
int run_nodes(struct invocation *in);
int run_top(struct invocation *in);
void help_nodes(const struct command *command);

/* connections.c */
int run_connections(struct invocation *in);
void help_connections(const struct command *command);
/* Adds a cell with the row's members KEY, KEY_port and KEY_name. */
void add_end(struct table *table, const json_t *row, const char *key);
/* Looks a name up first. A @host of NULL sets nothing. */
int request_set_host(struct invocation *in, const char *key, const char *host, int family);

/* explain.c */
int run_explain(struct invocation *in);
void help_explain(const struct command *command);

/* who.c */
int run_who(struct invocation *in);
void help_who(const struct command *command);

/* doctor.c */
int run_doctor(struct invocation *in);
void help_doctor(const struct command *command);

/* setup.c */
int run_setup(struct invocation *in);
void help_setup(const struct command *command);

/* items.c */
/* Takes item options and scope options, to the end of the line. */
int take_items(struct invocation *in, enum object_kind kind, bool change);
void print_item_options(enum object_kind kind);
void print_items(const json_t *object, enum object_kind kind);
void print_joined(const json_t *strings, const char *separator);

#endif
