// SPDX-License-Identifier: GPL-2.0
/* gwctl grant, revoke and grants */
#include "gwctl/commands/grants.h"

#include "base/json.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"

static int run_grant(struct invocation *in)
{
	const char *set = argument_at(in, 0), *hosts = argument_at(in, 1);
	int status;

	if (!hosts || !option_given(in, "label"))
		return usage_error("name a set, the nodes and a label, as in: "
				   "gwctl grant internet 'cn[001-004]' --label 4711");
	status = request_set_text(in->request, "set", set);
	if (!status)
		status = request_set_text(in->request, "hosts", hosts);
	if (!status)
		status = request_set_nodes(in, "nodes", hosts);
	return status ? status : call_change(in, "grant");
}

static int run_revoke(struct invocation *in)
{
	if (!option_given(in, "label"))
		return usage_error("name the grant with --label (see gwctl grants)");
	return call_change(in, "revoke");
}

static void render_grants(const struct invocation *in)
{
	struct table table = { 0 };
	const json_t *row;
	size_t i;

	table_text_column(&table, "SET");
	table_text_column(&table, "LABEL");
	table_text_column(&table, "EXPIRES");
	table_text_column(&table, "NODES");
	json_array_foreach(json_object_get(in->result, "grants"), i, row) {
		table_add(&table, "%s", json_text(row, "set"));
		table_add(&table, "%s", json_text(row, "label"));
		add_expiry_cell(&table, row);
		table_add(&table, "%s", json_text(row, "hosts"));
	}
	table_finish(&table);
}

static int run_grants(struct invocation *in)
{
	int status = call(in, "grants");

	if (status)
		return status;
	spell_expiries(json_object_get(in->result, "grants"));
	print_result(in, render_grants);
	return 0;
}

static const struct option_spec grant_options[] = {
	{ "label", "JOB", "what revoke knows it by", .key = "label", .type = OPTION_TEXT },
	{ "timeout", "TIME", "revoke it after a time such as 2h", .key = "timeout",
	  .type = OPTION_DURATION },
	CHECK_OPTION,
	{ 0 },
};

static const struct option_spec revoke_options[] = {
	{ "label", "JOB", "the one that grant was given", .key = "label", .type = OPTION_TEXT },
	CHECK_OPTION,
	{ 0 },
};

const struct command grant_commands[] = {
	{
		.name = "grant",
		.arguments = "NAME HOSTS",
		.max_arguments = 2,
		.summary = "put nodes in a set for the life of a job",
		.description =
			"Puts nodes, such as cn[001-004], in a set until gwctl revoke or the timeout. A grant is not\n"
			"part of the configuration, and outlives a reload and a reboot.",
		.options = grant_options,
		.run = run_grant,
		.kind = OBJECT_SET,
	},
	{
		.name = "revoke",
		.summary = "end a grant, and the connections that it allowed",
		.options = revoke_options,
		.run = run_revoke,
	},
	{ .name = "grants", .summary = "list the grants", .run = run_grants },
	{ 0 },
};
