// SPDX-License-Identifier: GPL-2.0
/* gwctl ha */
#include "gwctl/commands/ha.h"

#include "gwctl/cli/call.h"
#include "gwctl/commands/objects.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"
#include "gwctl/ha/conntrackd.h"
#include "gwctl/ha/fitness.h"
#include "gwctl/ha/section.h"
#include "gwctl/ha/status.h"
#include "gwctl/ha/track.h"
#include "gwctl/ha/write.h"

#define KEEPALIVED_FILE "/etc/keepalived/keepalived.conf"
#define CONNTRACKD_FILE "/etc/conntrackd/conntrackd.conf"
#define GWNAT_FILE "/etc/gwnat/gwnat.conf"

typedef int group_fn(struct invocation *in, const struct group *group);

static struct group group_of_files(const struct invocation *in)
{
	const char *keepalived = option_text(in, "keepalived");
	const char *conntrackd = option_text(in, "conntrackd");

	return (struct group){
		.keepalived_file = keepalived ? keepalived : KEEPALIVED_FILE,
		.conntrackd_file = conntrackd ? conntrackd : CONNTRACKD_FILE,
	};
}

static int run_on_section(struct invocation *in, json_t *section, group_fn *act)
{
	struct group group = group_of_files(in);
	struct error error = { 0 };
	int status = EXIT_REFUSED;

	if (group_init(&group, section, &error) ||
	    group_find_self(&group, option_text(in, "member"), &error))
		print_complaint(error.message);
	else
		status = act(in, &group);
	group_uninit(&group);
	return status;
}

static int run_on_group(struct invocation *in, group_fn *act)
{
	int status;

	request_set_kind(in, OBJECT_HA);
	status = call(in, "show");
	return status ? status : run_on_section(in, in->result, act);
}

static int run_status(struct invocation *in)
{
	return run_on_group(in, show_group);
}

static int run_write(struct invocation *in)
{
	return run_on_group(in, write_configurations);
}

/* Frees @cause. */
static int print_fitness(const struct invocation *in, char *cause)
{
	json_t *result = json_pack("{s:b, s:s*}", "fit", !cause, "reason", cause);
	int status = cause ? EXIT_REFUSED : 0;

	if (in->json)
		print_json(result);
	else
		puts(cause ? cause : "fit to serve");
	json_decref(result);
	free(cause);
	return status;
}

static int check_wholly(struct invocation *in, const struct group *group)
{
	char *cause = any_unfitness(group);

	return print_fitness(in, cause ? cause : tracked_lag(group));
}

/* Earlier releases' keepalived.conf asks this, and gives the addresses up if the answer is no. */
static int check_uplink(struct invocation *in, json_t *section, const char *outside)
{
	struct group group = { 0 };
	bool known = !group_init(&group, section, &(struct error){ 0 }) &&
		     streq(outside, object_text(group.ha, ITEM_OUTSIDE));
	int status =
		print_fitness(in, known ? unfitness(&group, AF_INET) : uplink_unfitness(outside));

	group_uninit(&group);
	return status;
}

static int run_check(struct invocation *in)
{
	json_t *section = section_embedded(group_of_files(in).keepalived_file);
	const char *outside = argument_at(in, 0);
	int status;

	if (!json_object_size(section)) {
		json_decref(section);
		section = section_saved(GWNAT_FILE);
	}
	status = outside ? check_uplink(in, section, outside) :
			   run_on_section(in, section, check_wholly);
	json_decref(section);
	return status;
}

static int track(struct invocation *in, const struct group *group)
{
	return print_fitness(in, track_standing(group));
}

static int run_track(struct invocation *in)
{
	json_t *section = section_embedded(group_of_files(in).keepalived_file);
	int status = run_on_section(in, section, track);

	json_decref(section);
	return status;
}

static int run_commit(struct invocation *in)
{
	conntrackd_commit(group_of_files(in).conntrackd_file);
	fprintf(stderr, "gwctl: cannot run conntrackd: %m; install it\n");
	return EXIT_REFUSED;
}

/* clang-format off */
#define FILE_OPTIONS \
	{ "keepalived", "FILE", "in place of " KEEPALIVED_FILE, .type = OPTION_TEXT }, \
	{ "conntrackd", "FILE", "in place of " CONNTRACKD_FILE, .type = OPTION_TEXT }
/* clang-format on */

static const struct option_spec status_options[] = { FILE_OPTIONS, { 0 } };

static const struct option_spec track_options[] = {
	FILE_OPTIONS,
	{ "member", "NAME", "which one this host is", .type = OPTION_TEXT },
	{ 0 },
};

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
		.arguments = "[IF]",
		.max_arguments = 1,
		.summary = "whether this host is fit to take over, and if not why",
		.options = status_options,
		.run = run_check,
	},
	{
		.name = "track",
		.summary = "for keepalived: set this member's priorities",
		.options = track_options,
		.run = run_track,
	},
	{
		.name = "commit",
		.summary = "for keepalived: load the copies into conntrack",
		.options = status_options,
		.run = run_commit,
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
