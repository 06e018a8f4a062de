// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/change/pitfalls.h"

#include <net/if.h>

#include "base/warnings.h"
#include "gwnatd/advice/way_out.h"
#include "model/address_syntax.h"
#include "model/zone.h"

/* Looking at a new source or port forward costs a pass over all the others. */
#define SOURCES_CHECKED_MAX 8
#define FORWARDS_CHECKED_MAX 256

static void warn_of_masquerading_default(const struct review *r)
{
	if (object_masquerades(zone_default(r->after)) &&
	    !object_masquerades(zone_default(r->before)))
		warnings_add(
			r->warnings,
			"the default zone, %s, masquerades: that covers every interface that is "
			"in no zone, inside ones too",
			zone_default(r->after)->name);
}

static bool is_new(const struct review *r, const struct object *zone, const struct item *item)
{
	const struct object *old = model_find(r->before, zone->kind, zone->name);

	return !old || !object_has(old, item);
}

static void warn_of_interfaces(const struct review *r)
{
	struct dict zones = zones_by_interface(r->after);
	const struct object *zone;
	const struct item *item;

	model_for_each(zone, r->after, OBJECT_ZONE)
		object_for_each(item, zone, ITEM_INTERFACE)
			if (is_new(r, zone, item) && !interface_is_wildcard(item->text) &&
			    !warnings_are_full(r->warnings) && !if_nametoindex(item->text))
				warnings_add(
					r->warnings,
					"there is no interface %s now; %s takes it when it appears",
					item->text, zone->title);
	model_for_each(zone, r->before, OBJECT_ZONE) {
		object_for_each(item, zone, ITEM_INTERFACE) {
			const struct object *now = zone_in_index(r->after, &zones, item->text);

			if (object_masquerades(zone) && !object_masquerades(now) &&
			    !streq(zone->name, now->name))
				warnings_add(r->warnings,
					     "%s leaves %s for %s, and no longer masquerades",
					     item->text, zone->title, now->title);
		}
	}
	dict_clear(&zones);
}

static void warn_of_shadowed_sources(const struct review *r)
{
	const struct object *zone, *winner;
	const struct item *item;
	unsigned int checked = 0;

	model_for_each(zone, r->after, OBJECT_ZONE) {
		if (zone == model_find(r->before, OBJECT_ZONE, zone->name))
			continue;
		object_for_each(item, zone, ITEM_SOURCE) {
			if (!item->value.prefix.family || !is_new(r, zone, item))
				continue;
			if (++checked > SOURCES_CHECKED_MAX)
				return;
			winner = zone_of_source(r->after, &item->value.prefix);
			if (winner != zone)
				warnings_add(
					r->warnings,
					"source %s stays in %s, which covers it and whose name sorts "
					"first; narrow that source, or name this zone to sort before it",
					item->text, winner->title);
		}
	}
}

static void warn_of_hidden_forward(const struct review *r, const struct object *zone,
				   const struct item *item)
{
	const struct port_forward *forward = item->value.detail;
	const struct item *earlier;

	object_for_each(earlier, zone, ITEM_FORWARD_PORT) {
		const struct port_forward *other = earlier->value.detail;

		if (earlier == item)
			return;
		if (ports_overlap(&forward->ports, &other->ports) &&
		    prefix_equal(&forward->address, &other->address) &&
		    port_forward_family(forward) == port_forward_family(other))
			warnings_add(
				r->warnings,
				"forward-port %s comes first and takes ports of %s; remove one",
				earlier->text, item->text);
	}
}

static void warn_of_translations(const struct review *r)
{
	unsigned int checked = 0;
	const struct object *zone;
	const struct item *item;

	model_for_each(zone, r->after, OBJECT_ZONE) {
		object_for_each(item, zone, ITEM_FORWARD_PORT)
			if (is_new(r, zone, item) && ++checked <= FORWARDS_CHECKED_MAX)
				warn_of_hidden_forward(r, zone, item);
		object_for_each(item, zone, ITEM_SNAT)
			if (is_new(r, zone, item) &&
			    !host_has_address(&r->facts->host->addresses,
					      &((struct snat *)item->value.detail)->first))
				warnings_add(
					r->warnings,
					"snat %s: this host lacks that address, so answers come "
					"only if it is routed here",
					item->text);
	}
}

static void warn_of_loose_ends(const struct review *r)
{
	const struct object *policy;

	model_for_each(policy, r->after, OBJECT_POLICY)
		if (!model_find(r->before, OBJECT_POLICY, policy->name) &&
		    (!object_has_any(policy, ITEM_FROM) || !object_has_any(policy, ITEM_TO)))
			warnings_add(r->warnings,
				     "%s does nothing until it has both --from and --to",
				     policy->title);
}

static void warn_of_no_way_out(const struct review *r)
{
	struct dict old_uplinks = uplinks_of(r->before), uplinks = uplinks_of(r->after);
	struct dict zones = zones_to_review(r->after, r->before);
	const struct object *zone;

	dict_for_each(zone, &zones) {
		const struct object *uplink = unreached_uplink(r->after, &uplinks, zone);
		const struct object *old = model_find(r->before, OBJECT_ZONE, zone->name);

		if (uplink && !unreached_uplink(r->before, &old_uplinks, old))
			warnings_add(
				r->warnings,
				"nothing lets %s out through %s; to allow it: gwctl zone add %s --forward-to %s",
				zone->title, uplink->title, zone->name, uplink->name);
	}
	dict_clear(&old_uplinks);
	dict_clear(&uplinks);
	dict_clear(&zones);
}

void warn_of_pitfalls(const struct review *r)
{
	struct review compiled = *r;

	/* These have addresses in place of host lists. */
	compiled.before = r->facts->rules->model;
	compiled.after = r->rules->model;
	warn_of_masquerading_default(r);
	warn_of_interfaces(r);
	warn_of_shadowed_sources(&compiled);
	warn_of_no_way_out(r);
	warn_of_translations(r);
	warn_of_loose_ends(r);
}
