// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/connections.h"

#include <inttypes.h>

#include "base/json.h"
#include "gwnatd/conntrack/kill.h"

#define KEYS_SELECTION " node public remote port "

struct listing {
	struct census census;
	struct request *request;
	struct selection selection;
	size_t count;
};

struct kill_request {
	struct kill kill;
	struct request *request;
};

static int read_selection(struct request *request, struct selection *selection)
{
	bool failed = request_addresses(request, "public", &selection->publics) ||
		      request_addresses(request, "remote", &selection->remotes) ||
		      request_port(request, "port", &selection->port) ||
		      request_addresses(request, "node", &selection->nodes);

	if (failed)
		selection_clear(selection);
	return failed ? -1 : 0;
}

static void print_end(FILE *out, const char *key, const struct endpoint *end)
{
	char address[ADDRESS_TEXT_MAX];

	fprintf(out, ",\"%s\":\"%s\",\"%s_port\":%u", key, prefix_text(&end->address, address), key,
		end->port);
}

/* Straight to text: a tree of them all would take a kilobyte each, and stop the loop. */
static void list(struct census *census, const struct conntrack_entry *entry,
		 const struct connection *connection)
{
	struct listing *listing = container_of(census, struct listing, census);
	FILE *out = listing->request->long_answer;
	const struct jobs *jobs = &listing->request->gateway->kernel->tracking->jobs;
	bool traces = json_flag(listing->request->json, "trace");
	const struct connection traced = connection_traced(connection, entry),
				*c = traces ? &traced : connection;
	char number[PROTOCOL_TEXT_MAX], labels[JOB_LABELS_SIZE];

	if (!selection_has(&listing->selection, c) ||
	    (entry->closed && !json_flag(listing->request->json, "closed")))
		return;
	fprintf(out, "%s{\"protocol\":\"%s\"", listing->count++ ? "," : "",
		protocol_text(c->protocol, number));
	print_end(out, "node", &c->node);
	print_end(out, "public", &c->public);
	print_end(out, "remote", &c->remote);
	if (traces)
		fprintf(out, ",\"id\":\"%016" PRIx64 "\",\"start_usec\":%" PRIu64, c->key,
			entry->start_usec);
	if (*jobs_of(jobs, &c->node.address, entry->start_usec, labels)) {
		json_t *job = json_string(labels);

		fputs(",\"job\":", out);
		json_dumpf(job, out, JSON_ENCODE_ANY);
		json_decref(job);
	}
	fprintf(out,
		",\"fast\":%s,\"inbound\":%s,\"out_bytes\":%" PRIu64 ",\"in_bytes\":%" PRIu64 "}",
		census_found_fast(census, c) ? "true" : "false", c->inbound ? "true" : "false",
		c->out_bytes, c->in_bytes);
}

static void finish_list(struct census *census, const struct tally *seen, int error)
{
	struct listing *listing = container_of(census, struct listing, census);

	fputs("]}", listing->request->long_answer);
	request_fail_census(listing->request, error);
	request_finish(listing->request);
	selection_clear(&listing->selection);
	free(listing);
}

static int handle_connections(struct request *request)
{
	struct tracking *tracking = request->gateway->kernel->tracking;
	struct selection selection = { 0 };
	struct listing *listing;

	if (read_selection(request, &selection))
		return -1;
	listing = xzalloc(sizeof(*listing));
	*listing =
		(struct listing){ { .visit = list, .finish = finish_list }, request, selection, 0 };
	fputs("{\"connections\":[", request_begin_long_answer(request));
	census_queue(&listing->census, &tracking->walker, &tracking->locator);
	return REQUEST_PENDING;
}

static void finish_kill(struct kill *kill, int error)
{
	struct kill_request *pending = container_of(kill, struct kill_request, kill);
	struct request *request = pending->request;

	if (error)
		fail_with(&request->error, ERROR_KERNEL,
			  "cannot delete the connections: %s; try again", strerror(-error));
	request->already = !kill->count;
	json_object_set_new(request->result, "killed", json_integer(kill->count));
	if (kill->count && !kill->check_only)
		request_log(request);
	selection_clear(&kill->selection);
	free(pending);
	request_finish(request);
}

static int check_victims(struct request *request, const struct address_list *nodes)
{
	bool are_hosts = nodes->count;

	for (size_t i = 0; i < nodes->count; i++)
		are_hosts &= nodes->prefixes[i].length ==
			     (nodes->prefixes[i].family == AF_INET ? 32 : 128);
	if (are_hosts)
		return 0;
	return fail_with(&request->error, ERROR_INVALID,
			 "name one node whose connections are to end, as in --node 10.141.0.1, "
			 "or a host list");
}

/* Conntrack would pick the nodes' TCP connections up again in mid-stream. */
static int forbid_pickups(struct request *request, const struct address_list *nodes)
{
	struct kernel *kernel = request->gateway->kernel;

	nodes_note_kill(&kernel->tracking->nodes, nodes);
	watchers_mark(&kernel->watchers, STALE_RULES);
	return transaction_run(request->gateway, &(struct transaction){ .file = FILE_KEEP },
			       &request->error);
}

static int handle_kill(struct request *request)
{
	const struct object *settings = model_settings(request_model(request));
	struct kernel *kernel = request->gateway->kernel;
	struct kill kill = { .check_only = json_flag(request->json, "check"),
			     .nft = &kernel->host->nft,
			     .finish = finish_kill };
	struct address_list *nodes = &kill.selection.nodes;
	struct kill_request *pending;

	if (read_selection(request, &kill.selection))
		return -1;
	if (check_victims(request, nodes) || (!kill.check_only && forbid_pickups(request, nodes))) {
		selection_clear(&kill.selection);
		return -1;
	}
	if (kernel->host->module.attached)
		kill.slow_mark = object_number(settings, ITEM_NO_FASTPATH_MARK);
	pending = xzalloc(sizeof(*pending));
	*pending = (struct kill_request){ kill, request };
	kill_start(&pending->kill, &kernel->tracking->walker, &kernel->tracking->locator);
	return REQUEST_PENDING;
}

const struct command connections_commands[] = {
	{ "connections", handle_connections, KEYS_SELECTION " closed trace " },
	{ "kill", handle_kill, KEYS_SELECTION " check " },
	{ 0 },
};
