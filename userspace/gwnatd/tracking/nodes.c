// SPDX-License-Identifier: GPL-2.0
/* The request "nodes". */
#include "gwnatd/tracking/tracking.h"

static void begin(struct census *census)
{
	ledger_count_begin(census->request->daemon);
}

static void visit(struct census *census, const struct conntrack_entry *entry,
		  const struct connection *connection)
{
	ledger_count(census->request->daemon, connection, !entry->closed);
}

static json_t *node_to_json(const struct node *node)
{
	return json_pack("{s:s*, s:I, s:I, s:i}", "address", *node->name ? node->name : NULL,
			 "out_bytes", node->shown.out, "in_bytes", node->shown.in, "connections",
			 node->connections);
}

static void finish(struct census *census, bool complete)
{
	struct request *request = census->request;
	const struct tracking *tracking = request->daemon->tracking;
	json_t *nodes = json_array();
	const struct node *node;

	ledger_count_end(request->daemon, &census->seen, complete);
	dict_for_each(node, &tracking->nodes)
		if (node->connections || node->shown.out || node->shown.in)
			json_array_append_new(nodes, node_to_json(node));
	json_object_set_new(request->result, "nodes", nodes);
	json_object_set_new(request->result, "uptime", uptime_to_json());
	if (tracking->unlisted.connections || tracking->unlisted.shown.out) {
		json_object_set_new(request->result, "unlisted", node_to_json(&tracking->unlisted));
		request_warn(request,
			     "only the first %u addresses are listed; something may be "
			     "forging sources",
			     tracking->nodes.count);
	}
	if (!object_number(model_settings(request->daemon->running), ITEM_NODE_ACCOUNTING))
		request_warn(request, "bytes are not being counted; to count them: "
				      "gwctl settings --node-accounting on");
	free(census);
	request_finish(request);
}

int handle_nodes(struct request *request)
{
	struct census *census = xzalloc(sizeof(*census));

	*census = (struct census){
		.request = request, .begin = begin, .visit = visit, .finish = finish
	};
	return census_queue(census);
}
