// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/host.h"
#include "netlink/nft_chains.h"

/* Beyond these, timeouts are only counted. */
#define LISTED_TIMEOUTS_MAX 100

static void describe_fastpath(struct daemon *daemon, json_t *result)
{
	const struct object *settings = model_settings(daemon->running);
	const char *state = "on";
	char *reason = NULL;
	uint32_t connections;

	if (!object_number(settings, ITEM_FASTPATH)) {
		state = "off";
		reason = xstrdup("it was switched off; run: gwctl fastpath on");
	} else if (!daemon->module_attached) {
		state = "unavailable";
		reason = fastpath_trouble(daemon);
	}
	json_object_set_new(result, "fastpath", json_string(state));
	if (reason)
		json_object_set_new(result, "reason", json_string(reason));
	free(reason);

	if (!daemon->module_attached ||
	    module_read_stats(&daemon->module, &connections, NULL, NULL))
		return;
	json_object_set_new(result, "module",
			    json_pack("{s:s, s:s, s:I}", "version", daemon->module.version,
				      "direct",
				      daemon->module.features & GWNAT_F_DIRECT ?
					      object_text(settings, ITEM_FASTPATH_DIRECT) :
					      "unavailable",
				      "connections", (json_int_t)connections));
}

struct timeout_list {
	const struct state *state;
	json_t *array;
	json_int_t count;
};

static void list_timeout(const struct difference *difference, void *context)
{
	struct timeout_list *list = context;
	json_t *json;

	if (++list->count > LISTED_TIMEOUTS_MAX)
		return;
	json = difference_to_json(difference, list->state->running);
	json_object_set_new(
		json, "seconds",
		json_integer(seconds_until(timeouts_deadline(list->state, difference))));
	json_array_append_new(list->array, json);
}

static void describe_deadlines(const struct plan *plan, json_t *result)
{
	struct timeout_list list = { &plan->now, json_array(), 0 };

	for_each_difference(plan->now.lasting, plan->now.running, list_timeout, &list);
	json_object_set_new(result, "timeouts", list.array);
	json_object_set_new(result, "timeout_count", json_integer(list.count));
	if (plan->revert_at)
		json_object_set_new(result, "revert_in",
				    json_integer(seconds_until(plan->revert_at)));
}

static void list_chain(const struct dropping_chain *chain, void *array)
{
	json_array_append_new(array,
			      json_pack("{s:s, s:s, s:s, s:s}", "family", chain->family, "table",
					chain->table, "chain", chain->name, "fix", chain->fix));
}

int handle_status(struct request *request)
{
	struct daemon *daemon = request->daemon;
	json_t *result = request->result, *active = json_array(), *chains = json_array();
	const struct object *zone;

	model_for_each(zone, daemon->running, OBJECT_ZONE)
		if (zone_is_active(daemon->running, zone))
			json_array_append_new(active, json_string(zone->name));

	json_object_set_new(result, "version", json_string(GWNAT_RELEASE));
	json_object_set_new(result, "state",
			    json_string(daemon->degraded ? "degraded" : "running"));
	if (daemon->degraded)
		json_object_set_new(result, "degraded", json_string(daemon->degraded));
	describe_fastpath(daemon, result);
	json_object_set_new(result, "forwarding", json_boolean(forwarding_is_on()));
	json_object_set_new(result, "default_zone",
			    json_string(zone_default(daemon->running)->name));
	json_object_set_new(result, "active_zones", active);
	json_object_set_new(result, "unsaved_changes",
			    json_boolean(!model_equal(daemon->running, daemon->saved)));
	json_object_set(result, "waiting_routes", daemon->host->waiting_routes);
	describe_deadlines(&daemon->plan, result);
	nft_find_dropping_chains(&daemon->nft, (struct chain_question){ 0 }, list_chain, chains);
	json_object_set_new(result, "dropping_chains", chains);
	return 0;
}
