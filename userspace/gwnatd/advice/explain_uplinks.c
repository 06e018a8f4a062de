// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/explain_uplinks.h"

#include "base/text.h"
#include "model/rate_syntax.h"
#include "model/zone.h"

static void put_rates(json_t *shaping, const char *key, struct bit_rates rates)
{
	char text[RATE_TEXT_MAX];

	if (rates.of[DOWNLOAD])
		json_object_set_new(shaping, key, json_string(bit_rates_text(&rates, text)));
}

static void describe_rates(json_t *result, const struct model *model, const struct uplink *uplink,
			   const struct object *inside)
{
	char name[IFNAMSIZ];
	json_t *shaping = json_pack("{s:s}", "uplink",
				    copy_printable(name, sizeof(name), uplink->link->name));

	put_rates(shaping, "bandwidth", zone_rates(uplink->zone, ITEM_BANDWIDTH));
	put_rates(shaping, "node_rate",
		  node_rates(uplink, inside && !zone_is_uplink(model, inside) ? inside : NULL));
	if (json_object_size(shaping) > 1)
		json_object_set(result, "shaping", shaping);
	json_decref(shaping);
}

static void describe_shaping(json_t *result, const struct facts *facts, const struct probe *probe,
			     const struct model *model, const struct simulation *sim)
{
	const struct host *host = facts->host;
	struct uplinks uplinks = shaped_uplinks(model, &host->links, &host->default_routes);
	const struct uplink *out = uplink_named(&uplinks, sim->route.interface);
	const struct uplink *in = uplink_named(&uplinks, probe->arrival);

	if (out)
		describe_rates(result, model, out,
			       zone_of_end(model, &probe->source.address, probe->arrival,
					   ITEM_INGRESS_PRIORITY));
	else if (in)
		describe_rates(result, model, in, simulation_to_zone(sim, model));
	free(uplinks.list);
}

/* Those that compete for the destination. */
static void describe_watched(json_t *result, const struct facts *facts, const struct prefix *to)
{
	json_t *routes = json_array();
	struct route_answer listed;

	route_ask(&facts->host->rtnl,
		  &(struct route_question){ .destination = *to, .as_listed = true }, &listed);
	pinger_for_each(watched, facts->pinger) {
		const struct route *route = watched->item->value.detail;

		if (!route->table && route->destination.length == listed.prefix_length &&
		    prefix_contains(&route->destination, to))
			json_array_append_new(routes, watched_route_to_json(watched));
	}
	if (json_array_size(routes))
		json_object_set(result, "watched_routes", routes);
	json_decref(routes);
}

void explain_uplinks(json_t *result, const struct facts *facts, const struct probe *probe,
		     const struct model *model, const struct simulation *sim)
{
	char name[IFNAMSIZ];

	if (sim->way != WAY_INPUT)
		describe_watched(result, facts, &sim->sent_to.address);
	if (sim->obstacle || sim->by_rules != OUTCOME_ACCEPT)
		return;
	if (sim->way == WAY_FORWARD)
		describe_shaping(result, facts, probe, model, sim);
	if (return_path_by(facts->return_paths, probe->arrival))
		json_object_set_new(
			result, "answers_by",
			json_string(copy_printable(name, sizeof(name),
						   probe->from_afar ? probe->arrival :
								      probe->route_back)));
}
