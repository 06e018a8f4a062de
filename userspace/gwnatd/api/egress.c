// SPDX-License-Identifier: GPL-2.0
/* What the nodes were refused, and what the names in sets stand for now. */
#include "gwnatd/api/egress.h"

#include "base/json.h"
#include "base/warnings.h"
#include "netlink/nft_counters.h"
#include "ruleset/attempts.h"

struct listing {
	const struct dns_watch *dns;
	struct address_list nodes;
	struct attempt *attempts;
	size_t count, in_set;
};

static void collect(const struct attempt *attempt, void *context)
{
	struct listing *listing = context;

	listing->in_set++;
	if (!listing->nodes.count || address_list_has(&listing->nodes, &attempt->node))
		*array_push(listing->attempts, listing->count) = *attempt;
}

static int by_node(const void *a, const void *b)
{
	const struct attempt *x = a, *y = b;
	int order = memcmp(&x->node, &y->node, sizeof(x->node));

	if (!order)
		order = memcmp(&x->remote.address, &y->remote.address, sizeof(x->remote.address));
	if (!order)
		order = x->remote.port - y->remote.port;
	return order ? order : x->protocol - y->protocol;
}

static void print_attempts(FILE *out, struct listing *listing)
{
	char node[ADDRESS_TEXT_MAX], remote[ADDRESS_TEXT_MAX], number[PROTOCOL_TEXT_MAX];

	if (listing->count)
		qsort(listing->attempts, listing->count, sizeof(*listing->attempts), by_node);
	fputs("{\"denied\":[", out);
	for (size_t i = 0; i < listing->count; i++) {
		const struct attempt *a = &listing->attempts[i];
		json_t *row = json_pack(
			"{s:s, s:s, s:s?, s:i, s:s, s:I, s:I}", "node", prefix_text(&a->node, node),
			"remote", prefix_text(&a->remote.address, remote), "name",
			dns_name_of(listing->dns, &a->node, &a->remote.address), "port",
			a->remote.port, "protocol", protocol_text(a->protocol, number), "count",
			(json_int_t)a->count, "seconds_ago", (json_int_t)a->seconds_ago);

		/* A dump repeats elements if the kernel resizes the set meanwhile. */
		if (!i || by_node(a - 1, a)) {
			fputs(i ? "," : "", out);
			json_dumpf(row, out, JSON_COMPACT);
		}
		json_decref(row);
	}
	fputs("]}", out);
}

static int read_attempts(struct request *request, struct listing *listing)
{
	struct kernel *kernel = request->gateway->kernel;
	const struct set *set;

	dict_for_each(set, &kernel->installed.rules->sets) {
		int error;

		if (!(set->flags & SET_ATTEMPTS))
			continue;
		listing->in_set = 0;
		error = nft_read_attempts(&kernel->host->nft, set, collect, listing);
		if (error)
			return fail_with(&request->error, ERROR_KERNEL,
					 "cannot read the refusals: %s; try again",
					 strerror(-error));
		if (listing->in_set >= ATTEMPTS_MAX)
			warnings_add(
				request->warnings,
				"the list is full at %d, and lacks newer refusals; empty it with "
				"gwctl denied clear",
				ATTEMPTS_MAX);
	}
	return 0;
}

static int handle_denied(struct request *request)
{
	struct listing listing = { .dns = request->gateway->kernel->dns };
	int result = request_addresses(request, "node", &listing.nodes);

	dns_watch_catch_up(request->gateway->kernel->dns);
	if (!result)
		result = read_attempts(request, &listing);
	if (!result)
		print_attempts(request_begin_long_answer(request), &listing);
	address_list_clear(&listing.nodes);
	free(listing.attempts);
	return result;
}

static int handle_clear_denied(struct request *request)
{
	int error = kernel_forget_attempts(request->gateway->kernel);

	if (error)
		return fail_with(&request->error, ERROR_KERNEL,
				 "cannot empty the list: %s; try again", strerror(-error));
	return json_object_set_new(request->result, "changed", json_true());
}

static int handle_names(struct request *request)
{
	const struct entries *entries = &request->gateway->kernel->dns->entries;
	const struct model *model = request->gateway->state.now.running;
	const char *name = json_text(request->json, "name");
	const struct object *set = model_find(model, OBJECT_SET, name);
	const struct learned_entry *entry;
	char address[ADDRESS_TEXT_MAX];
	uint64_t now = boot_time();
	json_t *list;

	if (!set)
		return model_fail_missing(model, OBJECT_SET, name, NULL, 0, &request->error);
	list = json_array();
	dict_for_each(entry, &entries->learned.by_address) {
		for (; entry; entry = entry->next) {
			uint64_t end = entry->ttl_end + entries->margin;

			if (end > now && object_find(set, ITEM_NAME, entry->pattern))
				json_array_append_new(
					list,
					json_pack("{s:s, s:s, s:I}", "name", entry->pattern,
						  "address", prefix_text(&entry->address, address),
						  "seconds",
						  (json_int_t)((end - now) / USEC_PER_SECOND)));
		}
	}
	return json_object_set_new(request->result, "addresses", list);
}

const struct command egress_commands[] = {
	{ "denied", handle_denied, " node " },
	{ "clear-denied", handle_clear_denied, "" },
	{ "names", handle_names, " kind name " },
	{ 0 },
};
