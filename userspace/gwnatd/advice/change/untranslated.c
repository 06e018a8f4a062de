// SPDX-License-Identifier: GPL-2.0
/*
 * cluster-out lets out only what the uplink translates. Any other way out takes the rest too, which
 * is right for nodes with routed addresses, and a leak for others.
 */
#include "gwnatd/advice/change/untranslated.h"

#include "base/warnings.h"
#include "model/rich.h"
#include "model/way_out.h"
#include "model/zone.h"

/* Looking at a network costs a pass over the uplink's translations. */
#define NETWORKS_CHECKED_MAX 64

static const struct prefix all_ipv4 = { .family = AF_INET };

/* The IPv4 sources that it translates, or NULL. A set or a negation passes for all. */
static const struct prefix *translated_by(const struct item *item)
{
	const struct rich_rule *rule = item->value.detail;
	const struct snat *snat = item->value.detail;

	if (item->id == ITEM_SNAT)
		return snat->first.family != AF_INET ? NULL :
		       snat->source.family	     ? &snat->source :
						       &all_ipv4;
	if (!item_masquerades(item) || rule->family == AF_INET6)
		return NULL;
	return rule->source.prefix.family && !rule->source.negated ? &rule->source.prefix :
								     &all_ipv4;
}

static bool translates_all(const struct object *uplink, struct prefix network)
{
	static const enum item_id ids[] = { ITEM_SNAT, ITEM_RULE };
	const struct item *item;
	struct prefix upper;
	bool some = false;

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		object_for_each(item, uplink, ids[i]) {
			const struct prefix *sources = translated_by(item);

			if (sources && prefix_contains(sources, &network))
				return true;
			some |= sources && prefix_contains(&network, sources);
		}
	}
	if (!some)
		return false;
	upper = network;
	upper.address[network.length / 8] |= 0x80 >> (network.length % 8);
	upper.length = ++network.length;
	return translates_all(uplink, network) && translates_all(uplink, upper);
}

static bool has_ungated_way(const struct model *model, const struct object *zone,
			    const struct object *uplink)
{
	bool ungated = object_find(zone, ITEM_FORWARD_TO, uplink->name) ||
		       object_number(zone, ITEM_TARGET) == TARGET_ACCEPT;
	const struct object *policy;

	model_for_each(policy, model, OBJECT_POLICY) {
		if (!policy_covers(policy, zone, uplink))
			continue;
		if (object_masquerades(policy))
			return false;
		ungated |= policy_allows(policy) || policy_ending(policy) == TARGET_ACCEPT;
	}
	return ungated && way_out_of(model, zone, uplink);
}

/* Finds one of the zone's networks that does. */
static bool leaves_untranslated(const struct host *host, const struct model *model,
				const struct object *zone, const struct object *uplink,
				struct prefix *network)
{
	unsigned int checked = 0;
	const struct item *source;

	if (!zone || !uplink || !object_masquerades(uplink) ||
	    object_flag(uplink, ITEM_MASQUERADE) || object_masquerades(zone) ||
	    !has_ungated_way(model, zone, uplink))
		return false;
	object_for_each(source, zone, ITEM_SOURCE) {
		*network = source->value.prefix;
		if (network->family == AF_INET && ++checked <= NETWORKS_CHECKED_MAX &&
		    !translates_all(uplink, *network))
			return true;
	}
	host_addresses_for_each(own, &host->addresses) {
		*network = prefix_shortened(own->address, own->subnet_length);
		if (network->family == AF_INET &&
		    zone_of_interface(model, own->interface) == zone &&
		    !prefix_is_loopback(&own->address) && !translates_all(uplink, *network))
			return true;
	}
	return false;
}

void warn_of_untranslated(const struct review *r, const struct object *zone,
			  const struct object *uplink)
{
	char text[ADDRESS_TEXT_MAX];
	struct prefix network;

	if (!leaves_untranslated(r->facts->host, r->before,
				 model_find(r->before, OBJECT_ZONE, zone->name),
				 model_find(r->before, OBJECT_ZONE, uplink->name), &network) &&
	    leaves_untranslated(r->facts->host, r->after, zone, uplink, &network))
		warnings_add(r->warnings,
			     "%s does not translate all of %s, so nodes of %s can leave with their "
			     "own addresses; to hide them: gwctl zone add %s --masquerade",
			     uplink->title, prefix_text(&network, text), zone->title, uplink->name);
}
