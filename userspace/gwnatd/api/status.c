// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/status.h"

#include "control/differences.h"
#include "gwnatd/api/feeds.h"
#include "gwnatd/api/history.h"
#include "gwnatd/host/sysctl.h"
#include "model/zone.h"
#include "netlink/nft_chains.h"
#include "state/timeouts.h"

/* Beyond these, timeouts are only counted. */
#define LISTED_TIMEOUTS_MAX 100

static void describe_fastpath(struct host *host, const struct model *running, json_t *result)
{
	const struct object *settings = model_settings(running);
	const char *state = "on";
	char *reason = NULL;
	uint32_t connections;

	if (!object_number(settings, ITEM_FASTPATH)) {
		state = "off";
		reason = xstrdup("it was switched off; run: gwctl fastpath on");
	} else if (!host->module.attached) {
		state = "unavailable";
		reason = host_module_trouble(host);
	}
	json_object_set_new(result, "fastpath", json_string(state));
	if (reason)
		json_object_set_new(result, "reason", json_string(reason));
	free(reason);

	if (!host->module.attached || module_read_stats(&host->module, &connections, NULL, NULL))
		return;
	json_object_set_new(result, "module",
			    json_pack("{s:s, s:s, s:I}", "version", host->module.version, "direct",
				      host->module.has_direct_tier ?
					      object_text(settings, ITEM_FASTPATH_DIRECT) :
					      "unavailable",
				      "connections", (json_int_t)connections));
}

static json_int_t seconds_until(uint64_t deadline)
{
	uint64_t now = boot_time();

	return deadline > now ? (json_int_t)((deadline - now - 1) / USEC_PER_SECOND + 1) : 0;
}

struct timeout_list {
	const struct configuration *now;
	json_t *array;
	json_int_t count;
};

static void list_timeout(const struct difference *difference, void *context)
{
	struct timeout_list *list = context;
	json_t *json;

	if (++list->count > LISTED_TIMEOUTS_MAX)
		return;
	json = difference_to_json(difference, list->now->running);
	json_object_set_new(json, "seconds",
			    json_integer(seconds_until(timeouts_deadline(list->now, difference))));
	json_array_append_new(list->array, json);
}

static void describe_deadlines(const struct state *state, json_t *result)
{
	struct timeout_list list = { &state->now, json_array(), 0 };

	for_each_difference(state->now.lasting, state->now.running, list_timeout, &list);
	json_object_set_new(result, "timeouts", list.array);
	json_object_set_new(result, "timeout_count", json_integer(list.count));
	if (state->revert_at)
		json_object_set_new(result, "revert_in",
				    json_integer(seconds_until(state->revert_at)));
}

static void list_chain(const struct dropping_chain *chain, void *array)
{
	json_array_append_new(array,
			      json_pack("{s:s, s:s, s:s, s:s}", "family", chain->family, "table",
					chain->table, "chain", chain->name, "fix", chain->fix));
}

static json_t *slow_rules_to_json(const struct judgement *judgement)
{
	json_t *array = json_array();

	for (const struct slow_rule *r = judgement->rules;
	     r < judgement->rules + judgement->rule_count; r++)
		json_array_append_new(array,
				      json_pack("{s:s, s:s, s:s, s:I, s:s, s:s}", "family",
						r->family, "table", r->table, "chain", r->chain,
						"handle", (json_int_t)r->handle, "cause", r->cause,
						"connections", slow_rule_reach(r)));
	return array;
}

static void describe_nat_log(const struct nat_log *log, json_t *result)
{
	json_object_set_new(result, "nat_log",
			    json_pack("{s:b, s:I}", "on", log->on, "delay_usec",
				      (json_int_t)nat_log_delay_usec(log)));
}

/* From version 27 Docker closes IPv6's chain by default, which is no fault in an IPv4 gateway. */
static struct chain_question about_forwarded(const struct model *running)
{
	bool only_ipv4 = model_forwards(running, AF_INET) && !model_forwards(running, AF_INET6);

	return (struct chain_question){ .family = only_ipv4 ? AF_INET : 0 };
}

static void describe_uplinks(const struct kernel *kernel, json_t *result)
{
	json_t *routes = json_array();

	pinger_for_each(watched, &kernel->pinger)
		json_array_append_new(routes, watched_route_to_json(watched));
	json_object_set_new(result, "watched_routes", routes);
	json_object_set_new(result, "shaped_uplinks",
			    shaping_to_json(kernel->host, kernel->installed.rules->model));
	json_object_set(result, "shaping_problems", kernel->shaping.problems);
}

static int handle_status(struct request *request)
{
	const struct gateway *gateway = request->gateway;
	const struct model *running = gateway->state.now.running;
	struct host *host = gateway->kernel->host;
	json_t *result = request->result, *active = json_array(), *chains = json_array();
	const struct object *zone;

	model_for_each(zone, running, OBJECT_ZONE)
		if (zone_is_active(running, zone))
			json_array_append_new(active, json_string(zone->name));

	json_object_set_new(result, "version", json_string(GWNAT_RELEASE));
	json_object_set_new(result, "state",
			    json_string(gateway->degraded ? "degraded" : "running"));
	json_object_update_new(result,
			       json_pack("{s:s*, s:s*, s:s*}", "degraded", gateway->degraded,
					 "write_error", store_failure(gateway->store),
					 "kernel_error", gateway->kernel_error));
	describe_fastpath(host, running, result);
	json_object_set_new(result, "slow_rules",
			    slow_rules_to_json(&gateway->kernel->approval.whole));
	json_object_set_new(result, "panic",
			    json_boolean(object_number(model_settings(running), ITEM_PANIC)));
	json_object_set_new(result, "forwarding", json_boolean(forwarding_is_on(AF_INET)));
	json_object_set_new(result, "default_zone", json_string(zone_default(running)->name));
	json_object_set_new(result, "active_zones", active);
	json_object_set_new(result, "unsaved_changes",
			    json_boolean(!model_equal(running, gateway->state.now.saved)));
	json_object_set(result, "waiting_routes", gateway->kernel->waiting_routes);
	json_object_set_new(
		result, "name_addresses",
		json_integer((json_int_t)entries_open_count(&gateway->kernel->dns->entries)));
	json_object_set_new(result, "grants",
			    json_integer((json_int_t)json_array_size(gateway->supplement.grants)));
	json_object_set_new(result, "history", history_summary(&gateway->store->versions));
	describe_uplinks(gateway->kernel, result);
	json_object_set_new(result, "blocks",
			    json_integer((json_int_t)json_array_size(gateway->supplement.blocks)));
	json_object_set_new(result, "feeds", feeds_to_json(gateway));
	describe_deadlines(&gateway->state, result);
	describe_nat_log(&gateway->kernel->tracking->log, result);
	nft_find_dropping_chains(&host->nft, about_forwarded(running), list_chain, chains);
	json_object_set_new(result, "dropping_chains", chains);
	return 0;
}

const struct command status_commands[] = {
	{ "status", handle_status, "" },
	{ 0 },
};
