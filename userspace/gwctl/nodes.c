// SPDX-License-Identifier: GPL-2.0
/* gwctl nodes */
#include "gwctl/nodes.h"

#include <unistd.h>

#include "control/protocol.h"
#include "gwctl/names.h"
#include "model/address_syntax.h"

const char *const node_orders[NODE_ORDER_COUNT] = { "rate", "bytes", "connections", "address" };

struct ranked {
	json_t *node;
	double weights[BY_ADDRESS];
	struct prefix address;
};

static double sum(const json_t *node, const char *one, const char *other)
{
	return json_number_value(json_object_get(node, one)) +
	       json_number_value(json_object_get(node, other));
}

/* Each order breaks its ties by those after it. */
static int compare(const void *a, const void *b, void *order)
{
	const struct ranked *x = a, *y = b;

	for (enum node_order by = *(enum node_order *)order; by < BY_ADDRESS; by++)
		if (x->weights[by] != y->weights[by])
			return x->weights[by] < y->weights[by] ? 1 : -1;
	return memcmp(&x->address, &y->address, sizeof(x->address));
}

void sort_nodes(json_t *nodes, enum node_order order)
{
	size_t count = json_array_size(nodes), i;
	struct ranked *ranks = xzalloc(count * sizeof(*ranks));
	json_t *node;

	json_array_foreach(nodes, i, node) {
		struct parsed address = { 0 };

		parse_address(json_text(node, "address"), &address);
		ranks[i] = (struct ranked){
			json_incref(node),
			{ sum(node, "out_rate", "in_rate"), sum(node, "out_bytes", "in_bytes"),
			  (double)json_count(node, "connections") },
			address.value.prefix,
		};
	}
	qsort_r(ranks, count, sizeof(*ranks), compare, &order);
	for (i = 0; i < count; i++)
		json_array_set_new(nodes, i, ranks[i].node);
	free(ranks);
}

int sample_nodes(struct invocation *in)
{
	json_t *before = json_incref(in->result), *node;
	json_t *earlier = index_by(json_object_get(before, "nodes"), "address");
	int status = call(in, "nodes", 0);
	double seconds = seconds_between(before, in->result);
	size_t i;

	json_array_foreach(before && !status ? json_object_get(in->result, "nodes") : NULL, i,
			   node) {
		const json_t *old = json_object_get(earlier, json_text(node, "address"));

		json_object_set_new(node, "out_rate", rate_of(node, old, "out_bytes", seconds));
		json_object_set_new(node, "in_rate", rate_of(node, old, "in_bytes", seconds));
	}
	json_decref(earlier);
	json_decref(before);
	return status;
}

struct table nodes_table(const json_t *nodes)
{
	bool rates = json_object_get(json_array_get(nodes, 0), "out_rate"), names = false;
	struct table table = { 0 };
	const json_t *node;
	size_t i;

	json_array_foreach(nodes, i, node)
		names |= *json_text(node, "name");
	table_text_column(&table, "NODE");
	if (rates) {
		table_number_column(&table, "OUT RATE");
		table_number_column(&table, "IN RATE");
	}
	table_number_column(&table, "OUT");
	table_number_column(&table, "IN");
	table_number_column(&table, "CONNECTIONS");
	table_text_column(&table, names ? "NAME" : "");
	json_array_foreach(nodes, i, node) {
		table_add(&table, "%s", json_text(node, "address"));
		if (rates) {
			table_add_rate(&table,
				       json_number_value(json_object_get(node, "out_rate")));
			table_add_rate(&table, json_number_value(json_object_get(node, "in_rate")));
		}
		table_add_bytes(&table, (double)json_count(node, "out_bytes"));
		table_add_bytes(&table, (double)json_count(node, "in_bytes"));
		table_add(&table, "%lld", json_count(node, "connections"));
		table_add(&table, "%s", json_text(node, "name"));
	}
	return table;
}

static void render_nodes(const struct invocation *in)
{
	struct table table = nodes_table(json_object_get(in->result, "nodes"));

	table_finish(&table);
}

int print_nodes(struct invocation *in, const struct node_view *view)
{
	int status;

	in->quiet = !view->no_rates;
	status = sample_nodes(in);
	in->quiet = false;
	if (!status && !view->no_rates) {
		sleep(view->interval);
		status = sample_nodes(in);
	}
	if (status)
		return status;
	sort_nodes(json_object_get(in->result, "nodes"), view->order);
	if (view->names)
		add_names(json_object_get(in->result, "nodes"), "address", "name",
			  NAMES_WAIT_SECONDS);
	print_result(in, render_nodes);
	return 0;
}

int take_node_view(struct invocation *in, struct node_view *view)
{
	const char *order = NULL;
	struct parsed word = { 0 };

	*view = (struct node_view){ .interval = 1 };
	while (take_switch(in, "names", &view->names) || take_text(in, "sort", &order) ||
	       take_seconds(in, "interval", &view->interval) ||
	       (in->command->run == run_nodes && take_switch(in, "no-rates", &view->no_rates)))
		continue;
	if (expect_end(in))
		return EXIT_USAGE;
	if (order && !parse_word(order, node_orders, NODE_ORDER_COUNT, &word))
		return usage_error("--sort takes rate, bytes, connections or address");
	view->order = word.value.number;
	return 0;
}

int run_nodes(struct invocation *in)
{
	struct node_view view;

	return take_node_view(in, &view) ? EXIT_USAGE : print_nodes(in, &view);
}

void help_nodes(const struct command *command)
{
	printf("Usage: gwctl %s [OPTION]...\n\n"
	       "What each inside address has sent out and received, closed connections included.\n\n"
	       "  --names          show host names\n"
	       "  --sort ORDER     rate (the default), bytes, connections or address\n"
	       "  --interval TIME  over which rates are measured (default 1s)\n",
	       command->name);
	if (command->run == run_nodes)
		puts("  --no-rates       answer at once, without them");
	else
		puts("\nKeys: r, b, c and a sort; n shows names; arrows scroll; q quits.\n"
		     "Without a terminal, or with --json, it prints once, as gwctl nodes does.");
}
