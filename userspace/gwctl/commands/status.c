// SPDX-License-Identifier: GPL-2.0
/* gwctl status */
#include "gwctl/commands/status.h"

#include "base/json.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/duration.h"
#include "gwctl/common/print.h"
#include "gwctl/common/uplinks.h"
#include "model/item_kinds.h"

#define WAIT_SECONDS 60
#define LABEL_WIDTH 14

static void print_deadlines(const json_t *status)
{
	const json_t *timeouts = json_object_get(status, "timeouts"), *timeout;
	json_int_t unlisted =
		json_count(status, "timeout_count") - (json_int_t)json_array_size(timeouts);
	size_t i;

	json_array_foreach(timeouts, i, timeout) {
		printf("%-14s", i ? "" : "timeouts");
		print_difference(stdout, timeout);
		fputs(", for another ", stdout);
		print_duration(json_count(timeout, "seconds"));
		putchar('\n');
	}
	if (unlisted > 0)
		printf("%-14sand %lld more\n", "", unlisted);
	if (json_object_get(status, "revert_in")) {
		fputs("unconfirmed   a change is reverted in ", stdout);
		print_duration(json_count(status, "revert_in"));
		puts(" unless you run: gwctl confirm");
	}
}

static void print_dropping_chains(const json_t *chains)
{
	const json_t *chain;
	size_t i;

	json_array_foreach(chains, i, chain) {
		printf("\nChain %s of table %s %s refuses forwarded packets, even those that\n"
		       "gwnat accepts. To leave the decision to gwnat, run:\n  %s\n",
		       json_text(chain, "chain"), json_text(chain, "family"),
		       json_text(chain, "table"), json_text(chain, "fix"));
		if (streq(json_text(chain, "chain"), "FORWARD"))
			puts("Docker sets this policy when it starts. From Docker 28, \"ip-forward-no-drop\": true\n"
			     "in /etc/docker/daemon.json stops that.");
	}
}

static void print_waiting_routes(const json_t *routes)
{
	const json_t *route;
	size_t i;

	json_array_foreach(routes, i, route)
		printf("route waits   %s (%s)\n", json_text(route, "route"),
		       json_text(route, "reason"));
}

static void print_slow_rules(const json_t *rules)
{
	const json_t *rule;
	size_t i;

	json_array_foreach(rules, i, rule) {
		printf("%-14s%s connections: table %s %s, chain %s", i ? "" : "kept slow",
		       json_text(rule, "connections"), json_text(rule, "family"),
		       json_text(rule, "table"), json_text(rule, "chain"));
		if (json_count(rule, "handle"))
			printf(", rule %lld", json_count(rule, "handle"));
		printf(" (%s)\n", json_text(rule, "cause"));
	}
}

static void print_warning(const json_t *status, const char *key)
{
	if (*json_text(status, key))
		printf("warning       %s\n", json_text(status, key));
}

static void print_failed_feeds(const json_t *feeds)
{
	const json_t *feed;
	size_t i;

	json_array_foreach(feeds, i, feed)
		if (*json_text(feed, "failure"))
			printf("Set %s keeps its last good entries: %s\n", json_text(feed, "set"),
			       json_text(feed, "failure"));
}

static void render_status(const struct invocation *in)
{
	const json_t *status = in->result, *module = json_object_get(status, "module");

	printf("gwnatd        %s, version %s\n", json_text(status, "state"),
	       json_text(status, "version"));
	if (json_flag(status, "panic"))
		puts("panic mode    on: every packet is dropped; to end it: " PANIC_OFF);
	printf("fast path     %s%s%s\n", json_text(status, "fastpath"),
	       *json_text(status, "reason") ? ": " : "", json_text(status, "reason"));
	if (module)
		printf("module        version %s, direct sending %s, %lld connections\n",
		       json_text(module, "version"), json_text(module, "direct"),
		       json_count(module, "connections"));
	print_slow_rules(json_object_get(status, "slow_rules"));
	printf("forwarding    %s\n", json_flag(status, "forwarding") ? "on" : "off");
	printf("default zone  %s\nactive zones  ", json_text(status, "default_zone"));
	print_joined(json_object_get(status, "active_zones"), " ");
	putchar('\n');
	print_waiting_routes(json_object_get(status, "waiting_routes"));
	print_watched_routes(json_object_get(status, "watched_routes"), LABEL_WIDTH);
	print_shaped_uplinks(status, LABEL_WIDTH);
	print_deadlines(status);
	print_failed_feeds(json_object_get(status, "feeds"));
	print_warning(status, "write_error");
	print_warning(status, "kernel_error");
	if (json_flag(status, "unsaved_changes"))
		puts("The running configuration differs from the saved one; see gwctl diff.");
	if (*json_text(status, "degraded"))
		printf("\n%s\n", json_text(status, "degraded"));
	print_dropping_chains(json_object_get(status, "dropping_chains"));
}

static int run_status(struct invocation *in)
{
	in->wait_seconds = option_given(in, "wait") ? WAIT_SECONDS : 0;
	return call_and_print(in, "status", render_status);
}

static const struct option_spec status_options[] = {
	{ "wait", .help = "wait up to a minute for a daemon that has applied its configuration" },
	{ 0 },
};

const struct command status_commands[] = {
	{
		.name = "status",
		.summary = "whether the gateway runs, and on which path",
		.description = "Says whether the gateway runs, and on which path.",
		.options = status_options,
		.run = run_status,
	},
	{ 0 },
};
