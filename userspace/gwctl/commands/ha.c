// SPDX-License-Identifier: GPL-2.0
/* gwctl ha */
#include "gwctl/commands/ha.h"

#include "gwctl/cli/call.h"
#include "gwctl/commands/objects.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"
#include "gwctl/ha/fitness.h"
#include "gwctl/ha/status.h"
#include "gwctl/ha/write.h"

#define KEEPALIVED_FILE "/etc/keepalived/keepalived.conf"
#define CONNTRACKD_FILE "/etc/conntrackd/conntrackd.conf"

static int run_on_group(struct invocation *in,
			int (*act)(struct invocation *in, const struct group *group))
{
	const char *keepalived = option_text(in, "keepalived");
	const char *conntrackd = option_text(in, "conntrackd");
	struct group group = {
		.keepalived_file = keepalived ? keepalived : KEEPALIVED_FILE,
		.conntrackd_file = conntrackd ? conntrackd : CONNTRACKD_FILE,
	};
	struct error error = { 0 };
	int status;

	request_set_kind(in, OBJECT_HA);
	status = call(in, "show");
	if (status)
		return status;
	if (group_init(&group, in->result, option_text(in, "member"), &error)) {
		print_complaint(error.message);
		status = EXIT_REFUSED;
	} else {
		status = act(in, &group);
	}
	group_uninit(&group);
	return status;
}

static int run_status(struct invocation *in)
{
	return run_on_group(in, show_group);
}

static int run_write(struct invocation *in)
{
	return run_on_group(in, write_configurations);
}

static int run_check(struct invocation *in)
{
	const char *outside = argument_at(in, 0), *cause;
	json_t *result;

	if (!outside)
		return usage_error("name the outside interface");
	cause = unfitness(outside);
	result = json_pack("{s:b, s:s*}", "fit", !cause, "reason", cause);
	if (in->json)
		print_json(result);
	else
		puts(cause ? cause : "fit to serve");
	json_decref(result);
	return cause ? EXIT_REFUSED : 0;
}

/* clang-format off */
#define FILE_OPTIONS \
	{ "keepalived", "FILE", "in place of " KEEPALIVED_FILE, .type = OPTION_TEXT }, \
	{ "conntrackd", "FILE", "in place of " CONNTRACKD_FILE, .type = OPTION_TEXT }
/* clang-format on */

static const struct option_spec status_options[] = { FILE_OPTIONS, { 0 } };

static const struct option_spec write_options[] = {
	FILE_OPTIONS,
	{ "member", "NAME", "which one this host is, if it lacks its sync address as yet",
	  .type = OPTION_TEXT },
	{ "check", .help = "say which files would be written, and write none" },
	{ 0 },
};

static const struct command verbs[] = {
	{
		.name = "status",
		.summary = "each member's role and sync state; exit 1 if something is wrong",
		.options = status_options,
		.run = run_status,
	},
	{
		.name = "write",
		.summary = "make this member's files for keepalived and conntrackd",
		.options = write_options,
		.run = run_write,
	},
	{
		.name = "add",
		.arguments = "ITEM...",
		.summary = "extend the section [ha]",
		.options = item_change_options,
		.run = run_change_items,
	},
	{
		.name = "remove",
		.arguments = "ITEM...",
		.summary = "take items away",
		.options = item_change_options,
		.run = run_change_items,
	},
	{
		.name = "show",
		.summary = "print that section",
		.options = scope_options,
		.run = run_show,
	},
	{
		.name = "check",
		.arguments = "IF",
		.max_arguments = 1,
		.summary = "whether this host is fit to serve; keepalived asks",
		.run = run_check,
	},
	{ 0 },
};

const struct command ha_commands[] = {
	{
		.name = "ha",
		.summary = "failover and scale-out with other gateways",
		.description =
			"A group of gateways that stand by for each other, through keepalived and conntrackd.\n"
			"Without a verb, it shows the status.",
		.options = status_options,
		.verbs = verbs,
		.run = run_status,
		.kind = OBJECT_HA,
	},
	{ 0 },
};
