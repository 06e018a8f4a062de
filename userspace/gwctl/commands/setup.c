// SPDX-License-Identifier: GPL-2.0
/* gwctl setup */
#include "gwctl/commands/setup.h"

#include "base/json.h"
#include "control/protocol.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/duration.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"

#define REVERT_AFTER_SECONDS 120

static void print_list(const json_t *proposal, const char *key, const char *label)
{
	if (!json_array_size(json_object_get(proposal, key)))
		return;
	printf("%-10s", label);
	print_joined(json_object_get(proposal, key), " ");
	putchar('\n');
}

static void print_proposal(const json_t *proposal)
{
	const json_t *change;
	size_t i;

	printf("%-10s%s\n", "uplink", json_text(proposal, "uplink"));
	print_list(proposal, "inside", "inside");
	print_list(proposal, "services", "services");
	putchar('\n');
	json_array_foreach(json_object_get(proposal, "changes"), i, change)
		printf("  %s\n", json_text(change, "line"));
	puts(i ? "" : "This host is set up so already.");
}

static bool agrees(unsigned long revert_after)
{
	char answer[16] = "";

	fputs("Apply this? It is reverted in ", stdout);
	print_duration((json_int_t)revert_after);
	fputs(" unless you confirm it. [y/N] ", stdout);
	fflush(stdout);
	if (scanf("%*[ \t]") == EOF || scanf("%15[^ \t\r\n]", answer) == EOF)
		putchar('\n');
	return !strcasecmp(answer, "y") || !strcasecmp(answer, "yes");
}

/* As one change, so that no warning is about a gateway that is half made. */
static int send_changes(struct invocation *in, const json_t *changes, unsigned long revert_after,
			bool check)
{
	json_t *edits, *edit;
	size_t i;

	if (!json_array_size(changes))
		return 0;
	edits = json_deep_copy(changes);
	json_array_foreach(edits, i, edit) {
		json_object_del(edit, "line");
		json_object_set_new(edit, "command", json_string("add"));
	}
	in->quiet = !check;
	json_decref(in->request);
	in->request = json_pack("{s:i, s:o, s:I, s:b}", "version", CONTROL_VERSION, "edits", edits,
				"revert_after", (json_int_t)revert_after, "check", check);
	return call(in, "edit");
}

static int offer(struct invocation *in, json_t *proposal)
{
	unsigned long revert_after = option_number(in, "revert-after", REVERT_AFTER_SECONDS);
	bool yes = option_given(in, "yes"), check = option_given(in, "check");
	const json_t *changes = json_object_get(proposal, "changes");
	bool applies = json_array_size(changes) && !check && (yes || !in->json);
	int status;

	if (!in->json)
		print_proposal(proposal);
	fflush(stdout);
	status = send_changes(in, changes, revert_after, true);
	if (status)
		return status;
	if (applies && !yes && !agrees(revert_after)) {
		puts("Nothing was changed.");
		return EXIT_REFUSED;
	}
	status = applies ? send_changes(in, changes, revert_after, false) : 0;
	if (status)
		return status;
	json_object_set_new(proposal, "applied", json_boolean(applies));
	if (in->json) {
		print_json(proposal);
	} else if (applies) {
		fputs("Done. Log in afresh, and within ", stdout);
		print_duration((json_int_t)revert_after);
		puts(" run: gwctl confirm");
	}
	return 0;
}

static int run_setup(struct invocation *in)
{
	int status = call(in, "propose");
	json_t *proposal = json_incref(in->result);

	if (!status)
		status = offer(in, proposal);
	json_decref(proposal);
	return status;
}

static const struct option_spec setup_options[] = {
	{ "uplink", "IF", "in place of the default route's interface", .key = "uplink",
	  .type = OPTION_TEXT },
	{ "inside", "IF", "in place of those with private addresses; it may repeat",
	  .key = "inside", .type = OPTION_LIST },
	{ "check", .help = "only propose" },
	{ "yes", .help = "do not ask; --json applies nothing without it" },
	{ "revert-after", "TIME", "to wait for gwctl confirm (default 2m)",
	  .type = OPTION_DURATION },
	{ 0 },
};

const struct command setup_commands[] = {
	{
		.name = "setup",
		.summary = "propose the lines that make this host a gateway",
		.description =
			"Proposes the gwctl lines that make this host a gateway, and applies them on a yes.",
		.options = setup_options,
		.run = run_setup,
	},
	{ 0 },
};
