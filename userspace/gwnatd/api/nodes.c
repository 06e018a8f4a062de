// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/nodes.h"

#include <inttypes.h>

#include "base/warnings.h"
#include "gwnatd/conntrack/census.h"

struct count {
	struct census census;
	struct request *request;
	struct tracking *tracking;
};

static void begin(struct census *census)
{
	nodes_count_begin(&container_of(census, struct count, census)->tracking->nodes);
}

static void visit(struct census *census, const struct conntrack_entry *entry,
		  const struct connection *connection)
{
	nodes_count(&container_of(census, struct count, census)->tracking->nodes, connection,
		    !entry->closed);
}

static void print_counters(FILE *out, const struct node *node)
{
	fprintf(out, "\"out_bytes\":%" PRIu64 ",\"in_bytes\":%" PRIu64 ",\"connections\":%u}",
		node->shown.out, node->shown.in, node->connections);
}

static bool has_traffic(const struct node *node)
{
	return node->connections || node->shown.out || node->shown.in;
}

static void print_nodes(FILE *out, const struct nodes *nodes)
{
	const char *separator = "";
	const struct node *node;

	fputs("{\"nodes\":[", out);
	dict_for_each(node, &nodes->by_name) {
		if (!has_traffic(node))
			continue;
		fprintf(out, "%s{\"address\":\"%s\",", separator, node->name);
		print_counters(out, node);
		separator = ",";
	}
	fputc(']', out);
	if (has_traffic(&nodes->unlisted)) {
		fputs(",\"unlisted\":{", out);
		print_counters(out, &nodes->unlisted);
	}
	fprintf(out, ",\"uptime\":%f}", uptime());
}

static void finish(struct census *census, const struct tally *seen, int error)
{
	struct count *count = container_of(census, struct count, census);
	struct nodes *nodes = &count->tracking->nodes;
	struct request *request = count->request;

	tracking_catch_up(count->tracking);
	nodes_count_end(nodes, seen, !error);
	request_fail_census(request, error);
	if (has_traffic(&nodes->unlisted))
		warnings_add(
			request->warnings,
			"only the first %u addresses are listed; something may be forging sources",
			nodes->by_name.count);
	if (!object_number(model_settings(request_model(request)), ITEM_NODE_ACCOUNTING))
		warnings_add(request->warnings, "bytes are not being counted; to count them: "
						"gwctl settings --node-accounting on");
	print_nodes(request_begin_long_answer(request), nodes);
	free(count);
	request_finish(request);
}

static int handle_nodes(struct request *request)
{
	struct tracking *tracking = request->gateway->kernel->tracking;
	struct count *count = xzalloc(sizeof(*count));

	*count = (struct count){ { .begin = begin, .visit = visit, .finish = finish },
				 request,
				 tracking };
	census_queue(&count->census, &tracking->walker, &tracking->locator);
	return REQUEST_PENDING;
}

const struct command nodes_commands[] = {
	{ "nodes", handle_nodes, "" },
	{ 0 },
};
