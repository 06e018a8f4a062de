// SPDX-License-Identifier: GPL-2.0
/* gwctl denied */
#include "gwctl/commands/denied.h"

#include "base/json.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/names.h"
#include "gwctl/common/table.h"

static void render_denied(const struct invocation *in)
{
	struct table table = { 0 };
	const json_t *row;
	size_t i;

	table_text_column(&table, "NODE");
	table_text_column(&table, "NAME");
	table_text_column(&table, "REMOTE");
	table_text_column(&table, "PORT");
	table_number_column(&table, "COUNT");
	table_number_column(&table, "SECONDS AGO");
	json_array_foreach(json_object_get(in->result, "denied"), i, row) {
		json_int_t port = json_count(row, "port");

		table_add(&table, "%s",
			  json_text(row, *json_text(row, "node_name") ? "node_name" : "node"));
		table_add(&table, "%s", *json_text(row, "name") ? json_text(row, "name") : "-");
		table_add(&table, "%s", json_text(row, "remote"));
		table_add(&table, "%.0lld%s%s", port, port ? "/" : "", json_text(row, "protocol"));
		table_add(&table, "%lld", json_count(row, "count"));
		table_add(&table, "%lld", json_count(row, "seconds_ago"));
	}
	table_finish(&table);
}

static int run_denied(struct invocation *in)
{
	int status = request_set_nodes(in, "node", option_text(in, "node"));

	if (!status)
		status = call(in, "denied");
	if (status)
		return status;
	if (option_given(in, "names"))
		add_names(json_object_get(in->result, "denied"), "node", "node_name",
			  NAMES_WAIT_SECONDS);
	print_result(in, render_denied);
	return 0;
}

static int run_clear(struct invocation *in)
{
	return call_change(in, "clear-denied");
}

static const struct option_spec options[] = {
	{ "node", "ADDRESS|HOSTS", "only these nodes'", .type = OPTION_TEXT },
	{ "names", .help = "show the nodes' host names" },
	{ 0 },
};

static const struct command verbs[] = {
	{ .name = "clear", .summary = "empty the list", .run = run_clear },
	{ 0 },
};

const struct command denied_commands[] = {
	{
		.name = "denied",
		.summary = "what the nodes tried, and were refused",
		.description =
			"Lists the connections that any rule has refused a node in the last day, with the name\n"
			"that the node had looked up.",
		.options = options,
		.verbs = verbs,
		.run = run_denied,
	},
	{ 0 },
};
