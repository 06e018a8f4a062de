// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "control/client.h"
#include "control/protocol.h"
#include "gwctl/gwctl.h"

#define RETRY_USEC 10000

int request_set_text(json_t *object, const char *key, const char *text)
{
	if (json_object_set_new(object, key, json_string(text)))
		return usage_error("the %s is not UTF-8 text", key);
	return 0;
}

void print_complaint(const char *text)
{
	while (*text) {
		int length = (int)strcspn(text, "\n");

		fprintf(stderr, "gwctl: %.*s\n", length, text);
		text += length + (text[length] == '\n');
	}
}

static int explain_silence(const char *path, int cause)
{
	if (cause == EACCES || cause == EPERM) {
		fprintf(stderr, "gwctl: %s: only root may use gwnatd; try sudo\n", path);
		return EXIT_REFUSED;
	}
	if (cause == ENOENT || cause == ECONNREFUSED)
		fprintf(stderr,
			"gwctl: gwnatd is not running: nothing listens on %s; start it with: "
			"systemctl enable --now gwnatd\n",
			path);
	else
		fprintf(stderr, "gwctl: no answer from gwnatd on %s: %s\n", path, strerror(cause));
	return EXIT_NO_DAEMON;
}

void print_json(const json_t *json)
{
	json_dumpf(json, stdout, JSON_INDENT(2) | JSON_PRECISION);
	putchar('\n');
}

void print_result(const struct invocation *in, void (*render)(const struct invocation *in))
{
	if (in->json)
		print_json(in->result);
	else
		render(in);
}

static int refused(const struct invocation *in, const json_t *answer)
{
	if (!in->mute)
		print_complaint(json_text(answer, "message"));
	if (in->json)
		print_json(answer);
	return EXIT_REFUSED;
}

int call(struct invocation *in, const char *command, unsigned int wait_seconds)
{
	uint64_t give_up = clock_usec(CLOCK_MONOTONIC) + wait_seconds * USEC_PER_SECOND;
	json_t *answer, *warning;
	int status = 0;
	size_t i;

	json_object_set_new(in->request, "command", json_string(command));
	while (!(answer = control_call(&in->address, in->request))) {
		int cause = errno;

		if (!wait_seconds || cause == EACCES || clock_usec(CLOCK_MONOTONIC) > give_up)
			return in->mute ? EXIT_NO_DAEMON :
					  explain_silence(in->address.sun_path, cause);
		usleep(RETRY_USEC);
	}
	in->warning[0] = '\0';
	json_array_foreach(json_object_get(answer, "warnings"), i, warning) {
		if (!i)
			snprintf(in->warning, sizeof(in->warning), "%s",
				 json_string_value(warning));
		if (!in->quiet)
			fprintf(stderr, "gwctl: warning: %s\n", json_string_value(warning));
	}
	if (streq(json_text(answer, "status"), "refused")) {
		status = refused(in, answer);
	} else {
		json_decref(in->result);
		in->result = json_incref(json_object_get(answer, "result"));
	}
	json_decref(answer);
	return status;
}

int call_and_print(struct invocation *in, const char *command, unsigned int wait_seconds,
		   void (*render)(const struct invocation *in))
{
	int status = expect_end(in);

	if (!status)
		status = call(in, command, wait_seconds);
	if (!status)
		print_result(in, render);
	return status;
}

void render_change(const struct invocation *in)
{
	json_int_t timeout = json_count(in->request, "timeout");
	json_int_t revert_after = json_count(in->request, "revert_after");

	if (!json_flag(in->result, "changed")) {
		puts("already so");
	} else if (json_flag(in->request, "check")) {
		puts("valid; nothing was changed");
	} else if (revert_after) {
		fputs("done; it is reverted in ", stdout);
		print_duration(revert_after);
		puts(" unless you run: gwctl confirm");
	} else if (timeout) {
		fputs("done, for ", stdout);
		print_duration(timeout);
		putchar('\n');
	} else {
		puts("done");
	}
}

int call_change(struct invocation *in, const char *command)
{
	while (take_scope_option(in, true))
		continue;
	return call_and_print(in, command, 0, render_change);
}
