// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/change/ways_out.h"

#include "base/warnings.h"
#include "gwnatd/advice/change/untranslated.h"
#include "gwnatd/advice/way_out.h"
#include "model/way_out.h"
#include "model/zone.h"

#define UPLINKS_REVIEWED_MAX 8

static enum way_out way_between(const struct model *model, const char *from, const char *to)
{
	const struct object *zone = model_find(model, OBJECT_ZONE, from);
	const struct object *uplink = model_find(model, OBJECT_ZONE, to);

	if (!zone || !uplink || !zone_is_active(model, zone) || !zone_is_active(model, uplink))
		return WAY_OUT_NONE;
	return way_out_of(model, zone, uplink);
}

static void tell_of_pair(const struct review *r, const char *from, const char *to)
{
	enum way_out was = way_between(r->before, from, to), is = way_between(r->after, from, to);
	const struct object *list = NULL;

	if (was == is || streq(from, to))
		return;
	if (is == WAY_OUT_LISTED)
		list = allow_list_between(r->after, model_find(r->after, OBJECT_ZONE, from),
					  model_find(r->after, OBJECT_ZONE, to));
	if (is == WAY_OUT_NONE)
		warnings_add(r->warnings, "zone %s loses its way out through zone %s", from, to);
	else if (is == WAY_OUT_ALL)
		warnings_add(r->notes, "zone %s gains a way out through zone %s, for all traffic",
			     from, to);
	else if (is > was)
		warnings_add(r->notes,
			     "zone %s gains a way out through zone %s, for what policies allow",
			     from, to);
	else
		warnings_add(r->warnings,
			     "zone %s loses its way out through zone %s, except for what %s%s",
			     from, to, list ? list->title : "policies allow",
			     list ? " allows" : "");
}

/* It reads like an allow-list, and somebody may take it for one. */
static void warn_of_idle_allowances(const struct review *r, const struct object *zone,
				    const struct object *uplink)
{
	const struct object *policy;

	if (!cluster_out_applies(r->after, zone, uplink) ||
	    way_out_of(r->after, zone, uplink) != WAY_OUT_ALL)
		return;
	model_for_each(policy, r->after, OBJECT_POLICY) {
		const struct object *old = model_find(r->before, OBJECT_POLICY, policy->name);

		if (policy_covers(policy, zone, uplink) && policy_allows(policy) &&
		    !(old && policy_covers(old, zone, uplink) && policy_allows(old)) &&
		    object_number(policy, ITEM_TARGET) == TARGET_DEFAULT &&
		    object_number(policy, ITEM_ALLOW_LIST) == ALLOW_LIST_AUTO)
			warnings_add(
				r->notes,
				"%s does not name both zones, so cluster-out still lets all of %s "
				"out; to change that, give it --allow-list yes",
				policy->title, zone->title);
	}
}

static void review_zones(const struct review *r, const struct model *model,
			 const struct model *other)
{
	struct dict zones = zones_to_review(model, other), uplinks = uplinks_of(model);
	const struct object *zone, *uplink;
	unsigned int seen = 0;

	dict_for_each(uplink, &uplinks) {
		if (++seen > UPLINKS_REVIEWED_MAX)
			break;
		tell_of_pair(r, zone_default(model)->name, uplink->name);
		dict_for_each(zone, &zones) {
			tell_of_pair(r, zone->name, uplink->name);
			if (model != r->after)
				continue;
			warn_of_idle_allowances(r, zone, uplink);
			warn_of_untranslated(r, zone, uplink);
		}
	}
	dict_clear(&zones);
	dict_clear(&uplinks);
}

void tell_of_ways_out(const struct review *r)
{
	review_zones(r, r->after, r->before);
	review_zones(r, r->before, r->after);
}
