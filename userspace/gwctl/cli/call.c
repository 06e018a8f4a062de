// SPDX-License-Identifier: GPL-2.0
#include "gwctl/cli/call.h"

#include <errno.h>
#include <unistd.h>

#include "base/json.h"
#include "control/client.h"
#include "control/origin.h"
#include "gwctl/common/duration.h"
#include "gwctl/common/names.h"
#include "gwctl/common/plan.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"
#include "gwctl/common/session.h"
#include "lookup/hosts.h"
#include "model/object.h"

#define RETRY_USEC 10000

int request_set_text(json_t *object, const char *key, const char *text)
{
	if (json_object_set_new(object, key, json_string(text)))
		return usage_error("the %s is not UTF-8 text", key);
	return 0;
}

void request_set_kind(struct invocation *in, enum object_kind kind)
{
	request_set_text(in->request, "kind", object_classes[kind].name);
}

int request_set_host(struct invocation *in, const char *key, const char *host, int family)
{
	char *address = host ? address_of(host, family) : NULL;
	int status = address ? request_set_text(in->request, key, address) : EXIT_REFUSED;

	free(address);
	return host ? status : 0;
}

int request_set_nodes(struct invocation *in, const char *key, const char *list)
{
	struct error error = { 0 };

	if (list)
		json_object_set_new(in->request, key, hosts_resolve(list, key, 0, &error));
	print_complaint(error.message);
	return error.count ? EXIT_REFUSED : 0;
}

int request_set_item(struct invocation *in, enum item_id id, const char *value)
{
	json_t *items = json_object();

	json_object_set_new(in->request, "items", items);
	return request_set_text(items, item_kinds[id].name, value);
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

void print_result(const struct invocation *in, render_fn *render)
{
	if (in->json)
		print_json(in->result);
	else
		render(in);
}

static int refused(struct invocation *in, const json_t *answer)
{
	in->breaks_expectation =
		streq(json_text(answer, "code"), error_code_name(ERROR_EXPECTATION));
	if (!in->mute)
		print_complaint(json_text(answer, "message"));
	if (in->json)
		print_json(answer);
	return EXIT_REFUSED;
}

static json_t *origin_of(const struct invocation *in)
{
	json_t *origin = origin_of_self("gwctl", in->words);
	char client[ADDRESS_TEXT_MAX];

	if (*ssh_client(client))
		json_object_set_new(origin, "ssh_client", json_string(client));
	return origin;
}

int call(struct invocation *in, const char *command)
{
	uint64_t give_up = clock_usec(CLOCK_MONOTONIC) + in->wait_seconds * USEC_PER_SECOND;
	json_t *answer, *warning;
	int status = 0;
	size_t i;

	json_object_set_new(in->request, "command", json_string(command));
	if (in->words && !in->origin)
		in->origin = origin_of(in);
	while (!(answer = control_call_from(&in->address, in->request, in->origin))) {
		int cause = errno;

		if (!in->wait_seconds || cause == EACCES || clock_usec(CLOCK_MONOTONIC) > give_up)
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
	json_array_foreach(json_object_get(json_object_get(answer, "result"), "notes"), i, warning)
		if (!in->quiet)
			fprintf(stderr, "gwctl: note: %s\n", json_string_value(warning));
	if (streq(json_text(answer, "status"), "refused")) {
		status = refused(in, answer);
	} else {
		json_decref(in->result);
		in->result = json_incref(json_object_get(answer, "result"));
	}
	json_decref(answer);
	return status;
}

int call_and_print(struct invocation *in, const char *command, render_fn *render)
{
	int status = call(in, command);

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
		print_plan(stdout, json_object_get(in->result, "plan"));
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
	return call_and_print(in, command, render_change);
}
