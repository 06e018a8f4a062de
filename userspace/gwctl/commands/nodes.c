// SPDX-License-Identifier: GPL-2.0
/* gwctl nodes */
#include "gwctl/commands/nodes.h"

#include <unistd.h>

#include "base/json.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/names.h"
#include "gwctl/common/rates.h"
#include "gwctl/common/report.h"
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
	int status = call(in, "nodes");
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

int read_node_view(const struct invocation *in, struct node_view *view)
{
	const char *order = option_text(in, "sort");
	struct parsed word = { 0 };

	if (order && !parse_word(order, node_orders, NODE_ORDER_COUNT, &word))
		return usage_error("--sort takes rate, bytes, connections or address");
	*view = (struct node_view){
		.order = word.value.number,
		.names = option_given(in, "names"),
		.no_rates = option_given(in, "no-rates"),
		.interval = option_number(in, "interval", 1),
	};
	return 0;
}

static int run_nodes(struct invocation *in)
{
	struct node_view view = { 0 };

	return read_node_view(in, &view) ? EXIT_USAGE : print_nodes(in, &view);
}

static const struct option_spec nodes_options[] = {
	NODE_VIEW_OPTIONS,
	{ "no-rates", .help = "answer at once, without them" },
	{ 0 },
};

const struct command nodes_commands[] = {
	{
		.name = "nodes",
		.summary = "bytes, rates and connections of each node",
		.description =
			"What each inside address has sent out and received, closed connections included.",
		.options = nodes_options,
		.run = run_nodes,
	},
	{ 0 },
};
