// SPDX-License-Identifier: GPL-2.0
/* gwctl setup */
#include "gwctl/commands/setup.h"

#include <unistd.h>

#include "base/json.h"
#include "control/protocol.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/duration.h"
#include "gwctl/common/interview.h"
#include "gwctl/common/plan.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"
#include "gwctl/common/session.h"

#define REVERT_AFTER_SECONDS 120

static void print_proposal(const json_t *proposal)
{
	struct table table = { 0 };
	const json_t *row;
	size_t i;

	table_text_column(&table, "INTERFACE");
	table_text_column(&table, "ROLE");
	table_text_column(&table, "ADDRESS");
	json_array_foreach(json_object_get(proposal, "networks"), i, row) {
		const char *address = *json_text(row, "subnet") ?
					      json_text(row, "subnet") :
					      json_string_value(json_array_get(
						      json_object_get(row, "addresses"), 0));

		table_add(&table, "%s", json_text(row, "interface"));
		table_add(&table, "%s", json_text(row, "role"));
		table_add(&table, "%s", address ? address : "-");
	}
	table_finish(&table);
	putchar('\n');
	json_array_foreach(json_object_get(proposal, "changes"), i, row)
		printf("  %s\n", json_text(row, "line"));
	puts(i ? "" : "This host is set up so already.");
}

static bool agrees(unsigned long revert_after)
{
	fputs("Apply this? It is reverted in ", stdout);
	print_duration((json_int_t)revert_after);
	fputs(" unless you confirm it. [y/N] ", stdout);
	return answer_is_yes();
}

static int give_up(void)
{
	puts("Nothing was changed.");
	return EXIT_REFUSED;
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
	json_array_foreach(edits, i, edit)
		json_object_del(edit, "line");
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
	json_object_set(proposal, "plan", json_object_get(in->result, "plan"));
	if (!in->json)
		print_plan_effects(stdout, json_object_get(proposal, "plan"));
	if (applies && !yes && !agrees(revert_after))
		return give_up();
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

static int interview(struct invocation *in)
{
	int status;

	if (!isatty(STDIN_FILENO) || option_given(in, "yes") || in->json)
		return 0;
	status = call(in, "networks");
	if (!status && !ask_roles(json_object_get(in->result, "networks"), in->request))
		return give_up();
	return status;
}

static int run_setup(struct invocation *in)
{
	char connection[SSH_CONNECTION_MAX];
	int status = interview(in);
	json_t *proposal;

	if (!status)
		status =
			request_set_text(in->request, "ssh_connection", ssh_connection(connection));
	if (!status)
		status = call(in, "propose");
	if (status)
		return status;
	proposal = json_incref(in->result);
	status = offer(in, proposal);
	json_decref(proposal);
	return status;
}

static const struct option_spec setup_options[] = {
	{ "uplink", "IF", "in place of the default route's interface", .key = "uplink",
	  .type = OPTION_TEXT },
	{ "compute", "IF", "the nodes' network; this and the next five may repeat",
	  .key = "compute", .type = OPTION_LIST },
	{ "inside", "IF", "the same as --compute", .key = "inside", .type = OPTION_LIST },
	{ "management", "IF", "one that only this host reaches, such as the BMCs'",
	  .key = "management", .type = OPTION_LIST },
	{ "storage", "IF", "one that the nodes reach too, and that has no way out",
	  .key = "storage", .type = OPTION_LIST },
	{ "leave", "IF", "one that stays as it is", .key = "leave", .type = OPTION_LIST },
	{ "no-access", "IF", "one that gets no access, as if it had no role", .key = "no_access",
	  .type = OPTION_LIST },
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
			"Asks what each network is, proposes the gwctl lines that make this host a gateway, shows\n"
			"what they mean, and applies them on a yes. A network that has no role gets no access.\n"
			"Where networks share an interface, give a prefix in place of IF.",
		.options = setup_options,
		.run = run_setup,
	},
	{ 0 },
};
