// SPDX-License-Identifier: GPL-2.0
/* The request "nodes". */
#include <inttypes.h>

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

static void print_figures(FILE *out, const struct node *node)
{
	fprintf(out, "\"out_bytes\":%" PRIu64 ",\"in_bytes\":%" PRIu64 ",\"connections\":%u}",
		node->shown.out, node->shown.in, node->connections);
}

static bool has_traffic(const struct node *node)
{
	return node->connections || node->shown.out || node->shown.in;
}

static void print_nodes(FILE *out, const struct tracking *tracking)
{
	const char *separator = "";
	const struct node *node;

	fputs("{\"nodes\":[", out);
	dict_for_each(node, &tracking->nodes) {
		if (!has_traffic(node))
			continue;
		fprintf(out, "%s{\"address\":\"%s\",", separator, node->name);
		print_figures(out, node);
		separator = ",";
	}
	fputc(']', out);
	if (has_traffic(&tracking->unlisted)) {
		fputs(",\"unlisted\":{", out);
		print_figures(out, &tracking->unlisted);
	}
	fprintf(out, ",\"uptime\":%f}", uptime());
}

static void finish(struct census *census, bool complete)
{
	struct request *request = census->request;
	const struct tracking *tracking = request->daemon->tracking;

	ledger_count_end(request->daemon, &census->seen, complete);
	if (has_traffic(&tracking->unlisted))
		request_warn(
			request,
			"only the first %u addresses are listed; something may be forging sources",
			tracking->nodes.count);
	if (!object_number(model_settings(request->daemon->running), ITEM_NODE_ACCOUNTING))
		request_warn(request, "bytes are not being counted; to count them: "
				      "gwctl settings --node-accounting on");
	print_nodes(request_begin_long_answer(request), tracking);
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
