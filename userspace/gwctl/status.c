// SPDX-License-Identifier: GPL-2.0
#include "gwctl/gwctl.h"

#define WAIT_SECONDS 60

static void render_status(const struct invocation *in)
{
	const json_t *status = in->result, *module = json_object_get(status, "module");

	printf("gwnatd        %s, version %s\n", json_text(status, "state"),
	       json_text(status, "version"));
	printf("fast path     %s%s%s\n", json_text(status, "fastpath"),
	       *json_text(status, "reason") ? ": " : "", json_text(status, "reason"));
	if (module)
		printf("module        version %s, direct sending %s, %lld connections\n",
		       json_text(module, "version"), json_text(module, "direct"),
		       json_count(module, "connections"));
	printf("forwarding    %s\n", json_flag(status, "forwarding") ? "on" : "off");
	printf("default zone  %s\nactive zones  ", json_text(status, "default_zone"));
	print_joined(json_object_get(status, "active_zones"), " ");
	putchar('\n');
	if (json_flag(status, "unsaved_changes"))
		puts("The running configuration differs from the saved one.");
}

int run_status(struct invocation *in)
{
	return call_and_print(in, "status", take_flag(in, "wait") ? WAIT_SECONDS : 0,
			      render_status);
}

void help_status(const struct command *command)
{
	printf("Usage: gwctl status [--wait]\n\n"
	       "  --wait  wait up to %d seconds for a daemon that has applied its configuration\n",
	       WAIT_SECONDS);
}
