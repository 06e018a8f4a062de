// SPDX-License-Identifier: GPL-2.0
/* gwctl block, unblock and blocks */
#include "gwctl/commands/blocks.h"

#include "base/json.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"
#include "gwctl/common/session.h"
#include "lookup/hosts.h"
#include "model/address_syntax.h"

static int set_what(struct invocation *in)
{
	if (!argument_at(in, 0))
		return usage_error(
			"name an address, a prefix, nodes such as 'cn[001-004]', or set:NAME");
	return request_set_text(in->request, "what", argument_at(in, 0));
}

/* What is pasted from ip address would block a whole network, and from a server's log nothing. */
static int check_pasted(const char *word)
{
	char *address = must(strndup(word, strcspn(word, "/"))), text[ADDRESS_TEXT_MAX];
	struct parsed whole = { 0 }, host = { 0 };
	bool is_prefix = parse_prefix(word, &whole) && parse_prefix(address, &host);
	const struct prefix meant = prefix_unmapped(whole.value.prefix);

	free(address);
	if (!is_prefix)
		return 0;
	if (meant.family != whole.value.prefix.family)
		return usage_error("%s is an IPv4 address in IPv6's form; write %s", word,
				   prefix_text(&meant, text));
	if (memcmp(meant.address, host.value.prefix.address, sizeof(meant.address)) != 0)
		return usage_error("%s is ambiguous; write %s for the host, or %s for its network",
				   word, host.text, whole.text);
	return 0;
}

static int check_all_pasted(const char *list)
{
	char *copy = xstrdup(list), *rest = copy;
	int status = 0;

	while (!status && rest)
		status = check_pasted(strsep(&rest, ", "));
	free(copy);
	return status;
}

static int run_block(struct invocation *in)
{
	char client[ADDRESS_TEXT_MAX];
	int status = set_what(in);

	if (!status)
		status = check_all_pasted(argument_at(in, 0));
	if (!status && !source_set_name(argument_at(in, 0)))
		status = request_set_nodes(in, "addresses", argument_at(in, 0));
	if (!status && option_given(in, "all"))
		status = request_set_text(in->request, "ssh_client", ssh_client(client));
	return status ? status : call_change(in, "block");
}

/* A block can be lifted by its name even if that no longer resolves. */
static int run_unblock(struct invocation *in)
{
	struct error error = { 0 };
	int status = set_what(in);

	if (!status && !source_set_name(argument_at(in, 0)))
		json_object_set_new(in->request, "addresses",
				    hosts_resolve(argument_at(in, 0), "unblock", 0, &error));
	if (!status)
		status = call(in, "unblock");
	if (status)
		return status;
	if (error.count && !json_flag(in->result, "changed")) {
		print_complaint(error.message);
		return EXIT_REFUSED;
	}
	print_result(in, render_change);
	return 0;
}

static void render_blocks(const struct invocation *in)
{
	struct table table = { 0 };
	const json_t *row;
	size_t i;

	table_text_column(&table, "WHAT");
	table_text_column(&table, "TRAFFIC");
	table_text_column(&table, "BY");
	table_text_column(&table, "EXPIRES");
	table_text_column(&table, "REASON");
	json_array_foreach(json_object_get(in->result, "blocks"), i, row) {
		table_add(&table, "%s%s", json_text(row, "what"),
			  json_flag(row, "partly") ? " (partly)" : "");
		table_add(&table, json_flag(row, "all") ? "all" : "forwarded");
		table_add(&table, "%s", json_text(row, "user"));
		add_expiry_cell(&table, row);
		table_add(&table, "%s", json_text(row, "reason"));
	}
	table_finish(&table);
}

static int run_blocks(struct invocation *in)
{
	int status = call(in, "blocks");

	if (status)
		return status;
	spell_expiries(json_object_get(in->result, "blocks"));
	print_result(in, render_blocks);
	return 0;
}

static const struct option_spec block_options[] = {
	{ "timeout", "TIME", "lift it after a time such as 1h", .key = "timeout",
	  .type = OPTION_DURATION },
	{ "reason", "TEXT", "a note for gwctl blocks", .key = "reason", .type = OPTION_TEXT },
	{ "all", NULL, "also its traffic with this host", .key = "all" },
	CHECK_OPTION,
	{ 0 },
};

static const struct option_spec unblock_options[] = {
	{ "all", .help = "as block takes it; a block is lifted whole without it too" },
	CHECK_OPTION,
	{ 0 },
};

const struct command block_commands[] = {
	{
		.name = "block",
		.arguments = "ADDRESS|PREFIX|HOSTS|set:NAME",
		.max_arguments = 1,
		.summary = "cut off a node, an outside address or a set",
		.description =
			"Refuses its forwarded traffic in both directions, ahead of every rule, and ends its running\n"
			"connections. A block outlives a reload, an apply and a reboot.",
		.options = block_options,
		.run = run_block,
	},
	{
		.name = "unblock",
		.arguments = "ADDRESS|PREFIX|HOSTS|set:NAME",
		.max_arguments = 1,
		.summary = "lift a block",
		.options = unblock_options,
		.run = run_unblock,
	},
	{ .name = "blocks", .summary = "who blocked what, why and until when", .run = run_blocks },
	{ 0 },
};
