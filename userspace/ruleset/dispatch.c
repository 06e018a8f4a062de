// SPDX-License-Identifier: GPL-2.0
/* Finds a packet's zone with verdict maps, so that the cost does not grow with the bindings. */
#include "ruleset/dispatch.h"

#include <net/if.h>
#include <netinet/in.h>
#include <linux/netfilter.h>

#include "model/address_syntax.h"
#include "model/uplinks.h"
#include "model/zone.h"
#include "ruleset/bridged.h"
#include "ruleset/names.h"
#include "ruleset/rule.h"

/* Before connection tracking. */
#define EARLY_CHECK_PRIORITY (-290)

static void dispatch_by_family(struct compiler *c, struct chain *chain, enum side side,
			       const struct verdict *verdicts, int f, const char *label)
{
	const struct spans *sources = &c->sources[f].spans;
	int family = source_families[f];
	struct set *map;

	for (size_t i = 0; i < c->sources[f].bulk_count; i++) {
		const struct bulk *bulk = &c->sources[f].bulks[i];
		struct rule *r;

		if (!verdicts[bulk->zone].code)
			continue;
		r = rule_add(chain);
		match_set(r, address_field(side, family), bulk->set);
		then_verdict(r, verdicts[bulk->zone]);
	}
	if (!sources->count || (family == AF_PACKET && side == SIDE_DESTINATION))
		return;
	map = set_new(c->ruleset, address_field(side, family),
		      SET_VERDICTS | (family == AF_PACKET ? 0 : SET_INTERVALS), "%s/%s%s",
		      chain->name, label, source_family_name(family));
	for (size_t i = 0; i < sources->count; i++)
		if (verdicts[sources->spans[i].zone].code)
			set_add_span(map, &sources->spans[i], verdicts[sources->spans[i].zone]);
	set_normalise(map);
	if (map->count)
		then_dispatch(rule_add(chain), map);
	else
		set_delete(c->ruleset, map);
}

/* A MAC address comes before an IP address, but lifts no ban. */
static void dispatch_bans_first(struct compiler *c, struct chain *chain,
				const struct verdict *verdicts)
{
	struct verdict *bans = xzalloc(c->zone_count * sizeof(*bans));

	for (size_t i = 0; i < c->bans.count; i++)
		bans[c->bans.positions[i]] = verdicts[c->bans.positions[i]];
	for (int f = 1; f < SOURCE_FAMILY_COUNT; f++)
		dispatch_by_family(c, chain, SIDE_SOURCE, bans, f, "banned-");
	free(bans);
}

void dispatch_by_source(struct compiler *c, struct chain *chain, enum side side,
			const struct verdict *verdicts)
{
	if (side == SIDE_SOURCE && c->sources[0].any && c->bans.count)
		dispatch_bans_first(c, chain, verdicts);
	for (int f = 0; f < SOURCE_FAMILY_COUNT; f++)
		dispatch_by_family(c, chain, side, verdicts, f, "");
}

static bool has_wildcards(const struct compiler *c)
{
	const struct item *item;

	for (size_t i = 0; i < c->zone_count; i++)
		object_for_each(item, c->zones[i], ITEM_INTERFACE)
			if (interface_is_wildcard(item->text))
				return true;
	return false;
}

/* No verdict comes back, so without wildcards, one that equals @otherwise needs no mention. */
static void dispatch_by_interface(struct compiler *c, struct chain *chain, enum field field,
				  const struct verdict *verdicts, struct verdict otherwise)
{
	bool wildcards = has_wildcards(c);
	const struct item *item;
	struct set *map = NULL;

	/* nft 1.0 cannot read back its own listing of a map that is keyed by a route's interface. */
	if (field != FIELD_ROUTE_BACK_NAME) {
		map = set_new(c->ruleset, field, SET_VERDICTS, "%s/interface", chain->name);
		then_dispatch(rule_add(chain), map);
	}
	for (size_t i = 0; i < c->zone_count; i++) {
		if (!wildcards && verdict_equal(verdicts[i], otherwise))
			continue;
		object_for_each(item, c->zones[i], ITEM_INTERFACE) {
			struct element element = interface_element(item->text);
			bool wildcard = interface_is_wildcard(item->text);
			struct rule *r;

			if (map && !wildcard) {
				element.verdict = verdicts[i];
				set_add(map, &element);
				continue;
			}
			/* The longest wildcard wins. */
			r = rule_add_ordered(chain,
					     wildcard ? IFNAMSIZ - (int)strlen(item->text) : 0);
			match_interface_in(r, field, item->text);
			then_verdict(r, verdicts[i]);
		}
	}
	if (map)
		set_normalise(map);
	then_verdict(rule_add(chain), otherwise);
}

void dispatch_by_uplink(struct compiler *c, struct chain *chain, enum field field,
			struct verdict uplink, struct verdict other)
{
	struct verdict *verdicts = xzalloc(c->zone_count * sizeof(*verdicts));

	for (size_t i = 0; i < c->zone_count; i++)
		verdicts[i] = object_masquerades(c->zones[i]) ? uplink : other;
	dispatch_by_interface(c, chain, field, verdicts, verdicts[c->default_zone]);
	free(verdicts);
}

static void dispatch_routed(struct compiler *c, struct chain *chain, enum field field,
			    struct verdict verdict, bool unless_masquerading)
{
	const struct interface_names *routed = &c->options->default_routes;

	for (size_t i = 0; i < routed->count; i++) {
		const struct object *zone =
			zone_in_index(c->model, &c->interfaces, routed->list[i]);
		struct rule *r;

		/* A spare default route does not turn the nodes' network into the outside. */
		if (zone_holds_nodes(c->model, zone) ||
		    (unless_masquerading && object_masquerades(zone)))
			continue;
		r = rule_add(chain);
		match_whole_name(r, field, routed->list[i]);
		then_verdict(r, verdict);
	}
}

void dispatch_by_default_route(struct compiler *c, struct chain *chain, enum field field,
			       struct verdict verdict)
{
	dispatch_routed(c, chain, field, verdict, false);
}

void dispatch_by_side(struct compiler *c, struct chain *chain, enum field field,
		      struct verdict outside, struct verdict inside)
{
	dispatch_routed(c, chain, field, outside, true);
	dispatch_by_uplink(c, chain, field, outside, inside);
}

void dispatch_to_nodes(struct compiler *c, struct chain *chain, enum field field,
		       const struct chain *nodes)
{
	const struct verdict outside = { VERDICT_RETURN, NULL }, inside = { VERDICT_GOTO, nodes };
	struct verdict *verdicts = xzalloc(c->zone_count * sizeof(*verdicts));

	for (size_t i = 0; i < c->zone_count; i++)
		verdicts[i] = zone_is_uplink(c->model, c->zones[i]) ? outside : inside;
	dispatch_by_default_route(c, chain, field, outside);
	dispatch_by_interface(c, chain, field, verdicts, verdicts[c->default_zone]);
	free(verdicts);
}

static bool checks_uplink_sources(const struct compiler *c)
{
	bool uplinks = false, sources = false;

	for (size_t i = 0; i < c->zone_count; i++)
		uplinks |= object_masquerades(c->zones[i]);
	for (int f = 0; f < SOURCE_FAMILY_COUNT; f++)
		sources |= c->sources[f].any;
	return uplinks && sources &&
	       object_number(model_settings(c->model), ITEM_CHECK_UPLINK_SOURCES);
}

/* Sends a packet from an uplink that has no route back to @forged, and any other to @genuine. */
static void check_route_back(struct compiler *c, struct chain *chain, struct verdict genuine,
			     const struct chain *forged)
{
	struct chain *uplink = chain_new(c->ruleset, "%s/uplink", chain->name);
	struct rule *r = rule_add(uplink);

	match_no_route_back(r);
	then_goto(r, forged);
	then_verdict(rule_add(uplink), genuine);
	dispatch_by_uplink(c, chain, FIELD_IIFNAME, (struct verdict){ VERDICT_GOTO, uplink },
			   genuine);
}

/* A binding counts for nothing without a route back, but a ban must not fall with it. */
static const struct chain *drop_bans_before(struct compiler *c, const struct chain *next)
{
	struct verdict *drops;
	struct chain *chain;

	if (!c->bans.count)
		return next;
	chain = chain_new(c->ruleset, "%s/bans", next->name);
	chain->origin.note = "its source is banned, as a source of zone block or drop";
	drops = xzalloc(c->zone_count * sizeof(*drops));
	for (size_t i = 0; i < c->bans.count; i++)
		drops[c->bans.positions[i]].code = VERDICT_DROP;
	dispatch_by_source(c, chain, SIDE_SOURCE, drops);
	then_goto(rule_add(chain), next);
	free(drops);
	return chain;
}

/* A chain for the sources that win against an interface of that priority. */
static struct verdict sources_up_to(struct compiler *c, const struct chain *parent, enum side side,
				    int priority, const struct verdict *by_source,
				    const struct chain *interfaces)
{
	struct chain *chain = chain_find(c->ruleset, "%s/up-to/%d", parent->name, priority);
	struct verdict *verdicts;

	if (chain)
		return (struct verdict){ VERDICT_GOTO, chain };
	chain = chain_new(c->ruleset, "%s/up-to/%d", parent->name, priority);
	verdicts = xzalloc(c->zone_count * sizeof(*verdicts));
	for (size_t i = 0; i < c->zone_count; i++)
		if (zone_rank(c->zones[i], priority_at(side)) <= priority)
			verdicts[i] = by_source[i];
	dispatch_by_source(c, chain, side, verdicts);
	then_goto(rule_add(chain), interfaces);
	free(verdicts);
	return (struct verdict){ VERDICT_GOTO, chain };
}

/* The interface comes first here, since its zone's priority says which sources count. */
static void dispatch_by_priority(struct compiler *c, struct chain *chain, enum side side,
				 const struct verdict *by_source, const struct chain *interfaces)
{
	struct verdict *verdicts = xzalloc(c->zone_count * sizeof(*verdicts));

	for (size_t i = 0; i < c->zone_count; i++)
		if (object_has_any(c->zones[i], ITEM_INTERFACE))
			verdicts[i] = sources_up_to(c, chain, side,
						    object_number(c->zones[i], priority_at(side)),
						    by_source, interfaces);
	dispatch_by_interface(c, chain, interface_field(side), verdicts,
			      sources_up_to(c, chain, side, INT16_MAX, by_source, interfaces));
	free(verdicts);
}

void dispatch_to_zones(struct compiler *c, struct chain *chain, enum side side,
		       const struct verdict *by_source, const struct verdict *by_interface)
{
	bool checks =
		side == SIDE_SOURCE && checks_uplink_sources(c) && !c->options->early_route_check;
	struct chain *sources = chain, *interfaces = chain;

	if (checks)
		sources = chain_new(c->ruleset, "%s/sources", chain->name);
	if (checks || c->has_priorities[side])
		interfaces = chain_new(c->ruleset, "%s/interfaces", chain->name);
	if (checks)
		check_route_back(c, chain, (struct verdict){ VERDICT_GOTO, sources },
				 drop_bans_before(c, interfaces));
	if (c->has_priorities[side]) {
		dispatch_by_priority(c, sources, side, by_source, interfaces);
	} else {
		dispatch_by_source(c, sources, side, by_source);
		if (checks)
			then_goto(rule_add(sources), interfaces);
	}
	dispatch_by_interface(c, interfaces, interface_field(side), by_interface,
			      by_interface[c->default_zone]);
}

struct chain *early_check_chain(struct compiler *c)
{
	struct chain *base = chain_find(c->ruleset, CHAIN_ROUTE_CHECK);

	if (!base) {
		base = chain_new(c->ruleset, CHAIN_ROUTE_CHECK);
		base->base =
			(struct attachment){ "filter", NF_INET_PRE_ROUTING, EARLY_CHECK_PRIORITY };
		pass_bridged_arrivals(c, base);
	}
	return base;
}

void compile_early_route_check(struct compiler *c)
{
	struct chain *forged;
	struct verdict *drops;

	if (!c->options->early_route_check || !checks_uplink_sources(c))
		return;
	forged = chain_new(c->ruleset, "route-check/forged");
	forged->origin.note = "a bound source arrived on an uplink that has no route back to it";
	check_route_back(c, early_check_chain(c), (struct verdict){ VERDICT_ACCEPT, NULL }, forged);

	drops = xzalloc(c->zone_count * sizeof(*drops));
	for (size_t i = 0; i < c->zone_count; i++)
		drops[i].code = VERDICT_DROP;
	dispatch_by_source(c, forged, SIDE_SOURCE, drops);
	free(drops);
}
