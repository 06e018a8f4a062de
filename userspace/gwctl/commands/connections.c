// SPDX-License-Identifier: GPL-2.0
/* gwctl connections */
#include "gwctl/commands/connections.h"

#include "base/json.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/names.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"

static void render_connections(const struct invocation *in)
{
	struct table table = { 0 };
	const json_t *row;
	size_t i;

	table_text_column(&table, "PROTO");
	table_text_column(&table, "NODE");
	table_text_column(&table, "PUBLIC");
	table_text_column(&table, "");
	table_text_column(&table, "REMOTE");
	table_text_column(&table, "PATH");
	table_number_column(&table, "OUT");
	table_number_column(&table, "IN");
	json_array_foreach(json_object_get(in->result, "connections"), i, row) {
		bool fast = json_flag(row, "fast");

		table_add(&table, "%s", json_text(row, "protocol"));
		add_endpoint_cell(&table, row, "node");
		add_endpoint_cell(&table, row, "public");
		table_add(&table, json_flag(row, "inbound") ? "<" : ">");
		add_endpoint_cell(&table, row, "remote");
		table_add(&table, fast ? "fast" : "slow")->style = fast ? STYLE_GOOD : STYLE_PLAIN;
		table_add_bytes(&table, (double)json_count(row, "out_bytes"));
		table_add_bytes(&table, (double)json_count(row, "in_bytes"));
	}
	table_finish(&table);
}

static void render_kill(const struct invocation *in)
{
	json_int_t count = json_count(in->result, "killed");

	printf("%s %lld connection%s\n", json_flag(in->request, "check") ? "would end" : "ended",
	       count, count == 1 ? "" : "s");
}

static int request_set_hosts(struct invocation *in)
{
	int status = request_set_nodes(in, "node", option_text(in, "node"));

	return status ? status : request_set_host(in, "remote", option_text(in, "remote"), AF_INET);
}

static int run_list(struct invocation *in)
{
	int status = request_set_hosts(in);
	json_t *rows;

	if (!status)
		status = call(in, "connections");
	if (status)
		return status;
	rows = json_object_get(in->result, "connections");
	if (option_given(in, "names")) {
		add_names(rows, "node", "node_name", NAMES_WAIT_SECONDS);
		add_names(rows, "remote", "remote_name", NAMES_WAIT_SECONDS);
	}
	print_result(in, render_connections);
	return 0;
}

static int run_kill(struct invocation *in)
{
	int status;

	if (!option_given(in, "node"))
		return usage_error("name the node whose connections are to end, with --node");
	status = request_set_hosts(in);
	return status ? status : call_and_print(in, "kill", render_kill);
}

/* clang-format off */
#define FILTER_OPTIONS \
	{ "node", "ADDRESS|HOSTS", "only these nodes'; a list also takes a prefix", \
	  .type = OPTION_TEXT }, \
	{ "remote", "ADDRESS", "only those with this address or prefix", .type = OPTION_TEXT }, \
	{ "port", "N", "only those with this port, at any end", \
	  .key = "port", .type = OPTION_NUMBER, .max = UINT16_MAX }
/* clang-format on */

static const struct option_spec list_options[] = {
	FILTER_OPTIONS,
	{ "names", .help = "show host names" },
	{ 0 },
};

static const struct option_spec kill_options[] = {
	FILTER_OPTIONS,
	{ "check", NULL, "say how many would end, and end none", .key = "check" },
	{ 0 },
};

static const struct command verbs[] = {
	{
		.name = "kill",
		.summary = "end the connections of the node that --node names",
		.options = kill_options,
		.run = run_kill,
	},
	{ 0 },
};

const struct command connections_commands[] = {
	{
		.name = "connections",
		.summary = "list live translations, or end a node's",
		.description =
			"Lists the forwarded connections, or ends a node's. A host name does for an address.",
		.options = list_options,
		.verbs = verbs,
		.run = run_list,
	},
	{ 0 },
};
