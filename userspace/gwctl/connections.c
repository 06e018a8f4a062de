// SPDX-License-Identifier: GPL-2.0
/* gwctl connections */
#include "control/protocol.h"
#include "gwctl/gwctl.h"
#include "gwctl/names.h"
#include "gwctl/table.h"

void add_end(struct table *table, const json_t *row, const char *key)
{
	char member[32], text[ENDPOINT_TEXT_MAX];
	const char *name;
	json_int_t port;

	snprintf(member, sizeof(member), "%s_port", key);
	port = json_count(row, member);
	snprintf(member, sizeof(member), "%s_name", key);
	name = json_text(row, member);
	table_add(table, "%s%s%s%s", address_port_text(json_text(row, key), port, text),
		  *name ? " (" : "", name, *name ? ")" : "");
}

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
		add_end(&table, row, "node");
		add_end(&table, row, "public");
		table_add(&table, json_flag(row, "inbound") ? "<" : ">");
		add_end(&table, row, "remote");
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

int request_set_host(struct invocation *in, const char *key, const char *host, int family)
{
	char *address = host ? address_of(host, family) : NULL;
	int status = address ? request_set_text(in->request, key, address) : EXIT_REFUSED;

	free(address);
	return host ? status : 0;
}

int run_connections(struct invocation *in)
{
	const char *node = NULL, *remote = NULL;
	bool kill = false, names = false, check = false;
	unsigned long port = 0;
	json_t *rows;
	int status;

	while (take_text(in, "node", &node) || take_text(in, "remote", &remote) ||
	       take_number(in, "port", UINT16_MAX, &port) || take_switch(in, "names", &names) ||
	       take_switch(in, "check", &check) || take_verb(in, "kill", &kill))
		continue;
	if (expect_end(in))
		return EXIT_USAGE;
	if (kill && !node)
		return usage_error("name the node whose connections are to end, with --node");
	if (check && !kill)
		return usage_error("--check goes with gwctl connections kill");
	if (port)
		json_object_set_new(in->request, "port", json_integer((json_int_t)port));
	if (check)
		json_object_set_new(in->request, "check", json_true());
	status = request_set_host(in, "node", node, AF_INET);
	status = status ? status : request_set_host(in, "remote", remote, AF_INET);
	if (!status && kill)
		return call_and_print(in, "kill", 0, render_kill);
	status = status ? status : call(in, "connections", 0);
	if (status)
		return status;

	rows = json_object_get(in->result, "connections");
	if (names) {
		add_names(rows, "node", "node_name", NAMES_WAIT_SECONDS);
		add_names(rows, "remote", "remote_name", NAMES_WAIT_SECONDS);
	}
	print_result(in, render_connections);
	return 0;
}

void help_connections(const struct command *command)
{
	puts("Usage: gwctl connections [OPTION]...\n"
	     "       gwctl connections kill --node ADDRESS [OPTION]...\n\n"
	     "Lists the forwarded connections, or ends a node's. A host name does for an address.\n\n"
	     "  --node ADDRESS    only this node's; a list also takes a prefix\n"
	     "  --remote ADDRESS  only those with this address or prefix\n"
	     "  --port N          only those with this port, at any end\n"
	     "  --names           show host names\n"
	     "  --check           say how many would end, and end none");
}
