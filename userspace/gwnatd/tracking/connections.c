// SPDX-License-Identifier: GPL-2.0
/* The requests "connections" and "kill". */
#include <errno.h>
#include <inttypes.h>

#include "gwnatd/tracking/tracking.h"

/* What is left at zero selects all. */
struct selection {
	struct census census;
	struct prefix node, public, remote;
	uint16_t port;
	json_int_t count;
};

static int read_prefix(struct request *request, const char *key, struct prefix *prefix)
{
	const char *text = json_text(request->json, key);
	struct parsed parsed = { 0 };

	if (!json_object_get(request->json, key))
		return 0;
	if (!parse_prefix(text, &parsed))
		return fail_with(&request->error, ERROR_INVALID, "%s \"%.100s\": %s", key, text,
				 parsed.text);
	*prefix = parsed.value.prefix;
	return 0;
}

/* NULL on error. */
static struct selection *selection_of(struct request *request)
{
	struct selection *selection = xzalloc(sizeof(*selection));

	selection->census.request = request;
	if (read_prefix(request, "node", &selection->node) ||
	    read_prefix(request, "public", &selection->public) ||
	    read_prefix(request, "remote", &selection->remote) ||
	    request_port(request, "port", &selection->port)) {
		free(selection);
		return NULL;
	}
	return selection;
}

static bool covers(const struct prefix *wanted, const struct endpoint *end)
{
	return !wanted->family || prefix_contains(wanted, &end->address);
}

static bool selects(const struct selection *s, const struct connection *c)
{
	if (s->port && s->port != c->node.port && s->port != c->public.port &&
	    s->port != c->remote.port)
		return false;
	return covers(&s->public, &c->public) &&
	       ((covers(&s->node, &c->node) && covers(&s->remote, &c->remote)) ||
		(c->between_nodes && covers(&s->node, &c->remote) && covers(&s->remote, &c->node)));
}

static void print_end(FILE *out, const char *key, const struct endpoint *end)
{
	char address[ADDRESS_TEXT_MAX];

	fprintf(out, ",\"%s\":\"%s\",\"%s_port\":%u", key, prefix_text(&end->address, address), key,
		end->port);
}

/* Straight to text: a tree of them all would take a kilobyte each, and stop the loop. */
static void list(struct census *census, const struct conntrack_entry *entry,
		 const struct connection *c)
{
	struct selection *selection = (struct selection *)census;
	FILE *out = census->request->long_answer;
	char number[PROTOCOL_TEXT_MAX];

	if (!selects(selection, c) ||
	    (entry->closed && !json_flag(census->request->json, "closed")))
		return;
	fprintf(out, "%s{\"protocol\":\"%s\"", selection->count++ ? "," : "",
		protocol_text(c->protocol, number));
	print_end(out, "node", &c->node);
	print_end(out, "public", &c->public);
	print_end(out, "remote", &c->remote);
	fprintf(out,
		",\"fast\":%s,\"inbound\":%s,\"out_bytes\":%" PRIu64 ",\"in_bytes\":%" PRIu64 "}",
		tally_count(&census->fast, c->key) ? "true" : "false",
		c->inbound ? "true" : "false", c->out_bytes, c->in_bytes);
}

static void finish_list(struct census *census, bool complete)
{
	fputs("]}", census->request->long_answer);
	request_finish(census->request);
	free(census);
}

int handle_connections(struct request *request)
{
	struct selection *selection = selection_of(request);

	if (!selection)
		return -1;
	fputs("{\"connections\":[", request_begin_long_answer(request));
	selection->census.visit = list;
	selection->census.finish = finish_list;
	return census_queue(&selection->census);
}

static void delete_selected(struct census *census, const struct conntrack_entry *entry,
			    const struct connection *connection)
{
	struct selection *selection = (struct selection *)census;
	struct request *request = census->request;
	int error = 0;

	if (!selects(selection, connection))
		return;
	if (!json_flag(request->json, "check"))
		error = conntrack_delete(&request->daemon->nft, entry);
	if (!error)
		selection->count += !entry->closed;
	else if (error != -ENOENT && !request->error.count)
		fail_with(&request->error, ERROR_KERNEL,
			  "cannot delete a connection: %s; try again", strerror(-error));
}

static void finish_kill(struct census *census, bool complete)
{
	json_int_t count = ((struct selection *)census)->count;
	struct request *request = census->request;

	request->already = !count;
	json_object_set_new(request->result, "killed", json_integer(count));
	if (count && !json_flag(request->json, "check"))
		request_log(request);
	free(census);
	request_finish(request);
}

/* What a lease carried after its entry was deleted would be counted for no node. */
static void make_slow(struct census *census, const struct conntrack_entry *entry,
		      const struct connection *connection)
{
	struct daemon *daemon = census->request->daemon;

	if (selects((struct selection *)census, connection))
		conntrack_add_mark(
			&daemon->nft, entry,
			object_number(model_settings(daemon->running), ITEM_NO_FASTPATH_MARK));
}

static void go_on_to_delete(struct census *census, bool complete)
{
	census->visit = delete_selected;
	census->finish = finish_kill;
	if (complete)
		census_queue(census);
	else
		finish_kill(census, false);
}

static int forbid_pickups(struct request *request, const struct prefix *node)
{
	if (!node->family || node->length != (node->family == AF_INET ? 32 : 128))
		return fail_with(
			&request->error, ERROR_INVALID,
			"name one node whose connections are to end, as in --node 10.141.0.1");
	if (json_flag(request->json, "check"))
		return 0;
	ledger_note_kill(request->daemon, node);
	return kernel_apply(request->daemon, request->daemon->running, &request->error);
}

int handle_kill(struct request *request)
{
	bool has_leases = request->daemon->module_attached && !json_flag(request->json, "check");
	struct selection *selection = selection_of(request);

	if (!selection || forbid_pickups(request, &selection->node)) {
		free(selection);
		return -1;
	}
	selection->census.visit = has_leases ? make_slow : delete_selected;
	selection->census.finish = has_leases ? go_on_to_delete : finish_kill;
	return census_queue(&selection->census);
}
