// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/doctor/uplinks.h"

#include "base/file.h"
#include "base/json.h"
#include "model/zone.h"
#include "netlink/route.h"
#include "netlink/routing_rule.h"

#define MBIT 1000000ULL

/* The kernel's other routes to a watched route's prefix. */
struct spares {
	const struct route *watched;
	size_t count, answering;
};

static void count_spare(const struct route *route, uint8_t protocol, void *context)
{
	struct spares *spares = context;

	if (!prefix_equal(&route->destination, &spares->watched->destination) ||
	    route_table(route) != route_table(spares->watched) ||
	    (protocol == ROUTE_PROTOCOL_GWNAT &&
	     route->metric % ROUTE_DEMOTION == route_metric(spares->watched)))
		return;
	spares->count++;
	spares->answering += route_health_at(route->metric) != ROUTE_DOWN;
}

static void check_watched(struct examination *e, const struct watched_route *watched)
{
	const struct route *route = watched->item->value.detail;
	struct spares spares = { .watched = route };
	const char *text = watched->item->text;
	char target[ADDRESS_TEXT_MAX];

	prefix_text(route_target(route), target);
	routes_read(&e->facts->host->rtnl, count_spare, &spares);
	if (watched->socket_error)
		fix_by(finding(e, SEVERITY_WARNING, "cannot-watch",
			       "Route %s is not watched, because gwnatd has no raw socket: %s.",
			       text, strerror(-watched->socket_error)),
		       "run gwnatd with CAP_NET_RAW, as its own unit does");
	else if (watched->liveness.health == ROUTE_DOWN)
		fix_by(finding(e, spares.answering ? SEVERITY_WARNING : SEVERITY_ERROR,
			       "route-down",
			       "Route %s is down, because %s does not answer pings. %s", text,
			       target,
			       spares.answering ? "Another route has taken its place." :
						  "No other route can take its place."),
		       "mend the way to %s, or put an address that answers pings after watch",
		       target);
	else if (!spares.count)
		fix_by(finding(e, SEVERITY_INFO, "no-spare-route",
			       "Route %s is watched, but no other route could take its place.",
			       text),
		       "gwctl route add %s via ADDRESS metric %u watch",
		       prefix_text(&route->destination, target), route_metric(route) + 100);
}

/* The nodes would be refused there, just when they need it. */
static void check_spare_uplinks(struct examination *e, const struct uplinks *uplinks)
{
	const struct uplink *translating = NULL;

	uplinks_for_each(uplink, uplinks)
		if (object_masquerades(uplink->zone))
			translating = uplink;
	uplinks_for_each(uplink, uplinks)
		if (translating && uplink->routed && !object_masquerades(uplink->zone))
			fix_by(finding(e, SEVERITY_WARNING, "uplink-untranslated",
				       "A default route leaves by %s, but its zone %s does not "
				       "masquerade, as that of %s does.",
				       uplink->link->name, uplink->zone->name,
				       translating->link->name),
			       "gwctl zone add %s --interface %s", translating->zone->name,
			       uplink->link->name);
}

static void check_mark(const struct routing_rule *rule, uint8_t protocol, void *context)
{
	struct examination *e = context;
	uint32_t mask = e->facts->return_paths->mask;

	/* A rule for one whole mark uses only the bits that are set in it. */
	if (protocol != ROUTE_PROTOCOL_GWNAT &&
	    ((rule->mask == UINT32_MAX ? rule->mark : rule->mask) & mask))
		fix_by(finding(e, SEVERITY_WARNING, "mark-in-use",
			       "Rule %u of ip%s rule goes by mark bits that gwnat uses for the "
			       "uplinks, 0x%x.",
			       rule->preference, rule->family == AF_INET ? "" : " -6", mask),
		       "gwctl settings --uplink-mark MASK");
}

static void check_bandwidths(struct examination *e, const struct uplinks *uplinks)
{
	uplinks_for_each(uplink, uplinks) {
		struct bit_rates rates = zone_rates(uplink->zone, ITEM_BANDWIDTH);
		long mbits = read_long("/sys/class/net/%s/speed", uplink->link->name);

		if (mbits > 0 && !uplink->link->is_virtual_cable &&
		    (rates.of[DOWNLOAD] > mbits * MBIT || rates.of[UPLOAD] > mbits * MBIT))
			fix_by(finding(e, SEVERITY_WARNING, "bandwidth-too-high",
				       "Zone %s has the bandwidth %s, but %s carries only %ld Mbit/s, "
				       "so the link fills before it is divided.",
				       uplink->zone->name,
				       object_text(uplink->zone, ITEM_BANDWIDTH),
				       uplink->link->name, mbits),
			       "gwctl zone add %s --bandwidth %ldmbit", uplink->zone->name,
			       mbits - mbits / 20);
	}
}

static void check_shaping(struct examination *e)
{
	const struct host *host = e->facts->host;
	struct uplinks shaped = shaped_uplinks(e->model, &host->links, &host->default_routes);
	const json_t *problem;
	size_t i;

	json_array_foreach(e->facts->shaping->problems, i, problem)
		fix_by(finding(e, SEVERITY_WARNING, "not-shaped", "The %s.",
			       json_text(problem, "problem")),
		       "%s", json_text(problem, "fix"));
	if (!shaped.count && model_shapes(e->model))
		fix_by(finding(e, SEVERITY_WARNING, "not-shaped",
			       "A zone has a bandwidth or a node-rate, but no uplink is there to shape."),
		       "gwctl zone add ZONE --interface UPLINK");
	check_bandwidths(e, &shaped);
	free(shaped.list);
}

void examine_uplinks(struct examination *e)
{
	struct host *host = e->facts->host;

	pinger_for_each(watched, e->facts->pinger)
		check_watched(e, watched);
	if (e->facts->return_paths->count) {
		struct uplinks uplinks =
			uplinks_find(e->model, &host->links, &host->default_routes);

		check_spare_uplinks(e, &uplinks);
		routing_rules_read(&host->rtnl, check_mark, e);
		free(uplinks.list);
	}
	check_shaping(e);
}
