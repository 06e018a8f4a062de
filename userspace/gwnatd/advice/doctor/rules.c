// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/doctor/rules.h"

#include "base/text.h"
#include "foreign/legacy.h"
#include "gwnatd/advice/bindings.h"
#include "gwnatd/advice/dropping.h"
#include "gwnatd/advice/listening.h"
#include "gwnatd/advice/way_out.h"
#include "gwnatd/host/sysctl.h"
#include "model/way_out.h"
#include "model/zone.h"
#include "netlink/nft_chains.h"
#include "netlink/route.h"

#define SOURCES_TRIED_MAX 8 /* for each interface */

static void report_chain(const struct dropping_chain *chain, void *e)
{
	if (chain->has_exception) {
		fix_by(finding(e, SEVERITY_INFO, "forward-drop",
			       "Chain %s of table %s %s refuses what it is not told to forward. It has "
			       "rules for the nodes and their replies, so the fix is needed only if those fall short.",
			       chain->name, chain->family, chain->table),
		       "%s", chain->fix);
		return;
	}
	fix_by(finding(e, SEVERITY_ERROR, "forward-drop",
		       "Chain %s of table %s %s refuses forwarded packets, even those that gwnat "
		       "accepts.%s",
		       chain->name, chain->family, chain->table,
		       streq(chain->name, "FORWARD") ?
			       " Docker sets this policy when it starts; from Docker 28, "
			       "\"ip-forward-no-drop\": true in /etc/docker/daemon.json stops that." :
			       ""),
	       "%s", chain->fix);
}

static void report_legacy_chain(const struct legacy_chain *chain, void *context)
{
	struct examination *e = context;
	json_t *found;
	char *fix;

	if (!chain->drops || !model_forwards(e->model, chain->family))
		return;
	fix = legacy_chain_fix(chain);
	found = finding(
		e, SEVERITY_ERROR, "forward-drop",
		"Chain %s of table %s in %s ends by refusing forwarded packets, even those that "
		"gwnat accepts.",
		chain->name, chain->table, chain->command);
	fix_by(found, "%s", fix);
	free(fix);
}

static const struct leg *leg_in(const struct examination *e, const struct object *zone)
{
	for_each_leg(leg, e)
		if (zone ? leg->zone == zone : !leg->uplink)
			return leg;
	return NULL;
}

static void check_other_tables(struct examination *e)
{
	find_dropping_chains(e->facts, e->model, report_chain, e);
	legacy_read_chains(report_legacy_chain, e);
}

static bool is_entered(const struct model *model, const struct object *uplink)
{
	const struct object *zone;

	model_for_each(zone, model, OBJECT_ZONE)
		if (zone != uplink && zone_is_active(model, zone) &&
		    way_out_is_settled(model, zone, uplink))
			return true;
	return false;
}

static void report_unused_uplink(struct examination *e, const struct object *zone)
{
	json_t *found =
		finding(e, SEVERITY_ERROR, "no-way-out",
			"Zone %s masquerades, but no zone may go out through it.", zone->name);
	const struct leg *inside = leg_in(e, NULL);

	if (inside)
		fix_by(found, "gwctl zone add %s --forward-to %s", inside->zone->name, zone->name);
	else
		fix_by(found, "gwctl setup");
}

static void check_uplink(struct examination *e, const struct object *zone)
{
	struct route_answer way_out;
	char *word;

	if (leg_in(e, zone) || object_has_any(zone, ITEM_SOURCE)) {
		/* One zone for both sides forwards within itself. */
		if (!is_entered(e->model, zone) &&
		    (zone != zone_default(e->model) || !object_flag(zone, ITEM_FORWARD) ||
		     !zone_is_bound(zone)))
			report_unused_uplink(e, zone);
		return;
	}
	route_lookup_default(&e->facts->host->rtnl, AF_INET, NULL, &way_out);
	word = shell_word(*way_out.interface ? way_out.interface : "UPLINK");
	fix_by(finding(e, SEVERITY_ERROR, "no-way-out",
		       "Zone %s masquerades, but has no interface with an address.", zone->name),
	       "gwctl zone add %s --interface %s", zone->name, word);
	free(word);
}

static void check_ways_out(struct examination *e)
{
	struct dict uplinks = uplinks_of(e->model);
	const struct object *zone, *uplink;

	model_for_each(zone, e->model, OBJECT_ZONE) {
		if (object_masquerades(zone) && zone_is_active(e->model, zone))
			check_uplink(e, zone);
		uplink = unreached_uplink(e->model, &uplinks, zone);
		if (uplink && is_entered(e->model, uplink))
			fix_by(finding(e, SEVERITY_INFO, "zone-stays-in",
				       "Nothing lets zone %s out through zone %s.", zone->name,
				       uplink->name),
			       "gwctl zone add %s --forward-to %s", zone->name, uplink->name);
	}
	dict_clear(&uplinks);
}

static bool has_address(const struct host *host, const struct leg *leg, int family)
{
	for (size_t i = 0; i < host->addresses.count; i++)
		if (streq(host->addresses.list[i].interface, leg->name) &&
		    host->addresses.list[i].address.family == family &&
		    !prefix_is_link_local(&host->addresses.list[i].address))
			return true;
	return false;
}

/* A router between inside networks needs none. */
static void check_default_route(struct examination *e, int family)
{
	const struct leg *way_out = NULL;
	struct route_answer route;

	for_each_leg(leg, e)
		if (has_address(e->facts->host, leg, family) && (!way_out || leg->uplink))
			way_out = leg;
	if (!way_out || !model_forwards(e->model, family) ||
	    !route_lookup_default(&e->facts->host->rtnl, family, NULL, &route))
		return;
	fix_by(finding(e, way_out->uplink ? SEVERITY_ERROR : SEVERITY_INFO, "no-default-route",
		       "There is no %s default route, so nodes reach only the networks that ip route "
		       "lists. ROUTER is the uplink's next hop.",
		       family == AF_INET ? "IPv4" : "IPv6"),
	       "gwctl route add %s via ROUTER", family == AF_INET ? "default" : "::/0");
}

static bool check_switch(struct examination *e, const char *name, const char *what)
{
	if (sysctl_read(name))
		return true;
	fix_by_sysctl(finding(e, SEVERITY_ERROR, "forwarding-off",
			      "Forwarding is off for %s. Another program or a sysctl.d file has "
			      "switched it off.",
			      what),
		      name, 1);
	return false;
}

static void check_forwarding(struct examination *e)
{
	char name[SYSCTL_NAME_MAX];

	if (model_forwards(e->model, AF_INET6))
		check_switch(e, IPV6_FORWARDING, "IPv6");
	if (!model_forwards(e->model, AF_INET) || !check_switch(e, IPV4_FORWARDING, "IPv4"))
		return;
	for_each_leg(leg, e)
		check_switch(e, interface_sysctl(name, leg->name, "forwarding"), leg->name);
}

/* Asks the kernel itself. Returns true if it reported. */
static bool check_sender(struct examination *e, const struct host_address *own,
			 struct prefix sender, const char *who)
{
	struct route_question question = { own->address, sender, own->interface, NULL, 0, false };
	char name[SYSCTL_NAME_MAX];
	struct route_answer route;

	if (route_lookup(&e->facts->host->rtnl, &sender, &route) || !route.unicast ||
	    !route_ask(&e->facts->host->rtnl, &question, &(struct route_answer){ 0 }))
		return false;
	fix_by_sysctl(finding(e, SEVERITY_WARNING, "rp-filter",
			      "Strict rp_filter drops what arrives on %s from %s, because the "
			      "route back leaves by %s.",
			      own->interface, who, route.interface),
		      interface_sysctl(name, own->interface, "rp_filter"), RP_FILTER_LOOSE);
	return true;
}

static void check_rp_filter(struct examination *e, const struct leg *leg,
			    const struct host_address *own)
{
	struct netlink *rtnl = &e->facts->host->rtnl;
	struct route_answer route;
	const struct item *source;
	unsigned int tried = 0;

	if (own->address.family != AF_INET || rp_filter_of(leg->name) != RP_FILTER_STRICT)
		return;
	if (own->subnet_length < 31 && check_sender(e, own, neighbour_of(own), "its own network"))
		return;
	if (!route_lookup_default(rtnl, AF_INET, leg->name, &route) &&
	    check_sender(e, own, route_far_address(AF_INET), "the internet"))
		return;
	object_for_each(source, leg->zone, ITEM_SOURCE) {
		struct prefix sender = address_within(&source->value.prefix);

		if (sender.family != AF_INET || ++tried > SOURCES_TRIED_MAX)
			continue;
		/* A source that another of the zone's interfaces serves does not come by this one. */
		if (!route_lookup(rtnl, &sender, &route) &&
		    object_masquerades(zone_of_interface(e->model, route.interface)) &&
		    object_find(leg->zone, ITEM_INTERFACE, leg->name) &&
		    check_sender(e, own, sender, source->text))
			return;
	}
}

static void check_services(struct examination *e, const struct leg *leg, struct object *wanted)
{
	char *line;

	if (!wanted->items.count)
		return;
	line = object_command(wanted, "add");
	fix_by(finding(e, SEVERITY_WARNING, "service-refused",
		       "Cluster services listen on this host, but zone %s refuses them to the "
		       "nodes on %s.",
		       leg->zone->name, leg->name),
	       "%s", line);
	free(line);
}

static void check_leg(struct examination *e, const struct leg *leg)
{
	struct object *wanted = object_new(OBJECT_ZONE, leg->zone->name);
	const struct host *host = e->facts->host;

	host_addresses_for_each(own, &host->addresses) {
		if (!streq(own->interface, leg->name) || prefix_is_link_local(&own->address))
			continue;
		check_rp_filter(e, leg, own);
		/* Another target shuts them out on purpose. */
		if (!leg->uplink && object_number(leg->zone, ITEM_TARGET) == TARGET_DEFAULT)
			open_cluster_services(wanted, e->model, e->facts->rules, own);
	}
	check_services(e, leg, wanted);
	object_release(wanted);
}

static void check_bindings(struct examination *e)
{
	const struct object *zone;
	const struct item *binding;
	struct dead_binding dead;

	model_for_each(zone, e->model, OBJECT_ZONE) {
		object_for_each(binding, zone, ITEM_INTERFACE) {
			if (!binding_is_dead(e->facts->host, e->model, zone, binding, &dead))
				continue;
			fix_by(finding(e, SEVERITY_WARNING, "dead-binding", "The %s.", dead.cause),
			       "%s", dead.cure);
			free(dead.cause);
			free(dead.cure);
		}
	}
}

void examine_rules(struct examination *e)
{
	const char *degraded = e->facts->degraded;

	if (degraded)
		fix_by(finding(e, SEVERITY_ERROR, "degraded",
			       "The configuration file is not in use, and needs mending: %.*s",
			       (int)strcspn(degraded, "\n"), degraded),
		       "gwctl reload");
	if (model_forwards(e->model, AF_INET) || model_forwards(e->model, AF_INET6))
		check_other_tables(e);
	else
		fix_by(finding(e, SEVERITY_INFO, "not-a-gateway",
			       "Nothing is masqueraded or forwarded."),
		       "gwctl setup");
	check_bindings(e);
	check_ways_out(e);
	check_default_route(e, AF_INET);
	check_default_route(e, AF_INET6);
	check_forwarding(e);
	for_each_leg(leg, e)
		check_leg(e, leg);
}
