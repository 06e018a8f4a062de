// SPDX-License-Identifier: GPL-2.0
#include "firewalld/xml/differences.h"

#include "firewalld/xml/report.h"
#include "model/way_out.h"
#include "model/zone.h"

static void note_pair(struct import *import, const struct object *from, const struct object *to)
{
	const struct model *model = import->model;
	bool was_implicit =
		object_masquerades(to) || object_number(to, ITEM_TARGET) == TARGET_ACCEPT;

	if (cluster_out_applies(model, from, to) &&
	    object_number(from, ITEM_TARGET) != TARGET_ACCEPT)
		import_note(
			import, 0,
			"cluster-out lets %s out through %s, which firewalld has refused since 1.0; to "
			"refuse it: gwctl policy remove cluster-out --from %s",
			from->title, to->title, from->name);
	if (import->is_old && was_implicit && object_number(from, ITEM_TARGET) == TARGET_DEFAULT &&
	    way_out_of(model, from, to) != WAY_OUT_ALL)
		import_note(
			import, 0,
			"before 1.0, firewalld forwarded from %s to %s unasked; if you need that: "
			"gwctl zone add %s --forward-to %s",
			from->title, to->title, from->name, to->name);
	if (zone_has_port_forwards(model, to) && way_out_of(model, from, to))
		import_note(import, 0,
			    "%s can also use the port forwards of %s, at that zone's addresses",
			    from->title, to->title);
}

void import_note_differences(struct import *import)
{
	const struct model *model = import->model;
	const struct object *from, *to;
	bool uplink = false, sources = false;

	model_for_each(from, model, OBJECT_ZONE) {
		if (!zone_is_active(model, from))
			continue;
		uplink |= object_masquerades(from);
		sources |= object_has_any(from, ITEM_SOURCE);
		model_for_each(to, model, OBJECT_ZONE)
			if (to != from && zone_is_active(model, to))
				note_pair(import, from, to);
	}
	if (uplink && sources && object_number(model_settings(model), ITEM_CHECK_UPLINK_SOURCES))
		import_note(
			import, 0,
			"on a masquerading zone's interface, a source counts only if the route back leaves "
			"there; for asymmetric routing: gwctl settings --check-uplink-sources off");
	if (import->is_old)
		import_note(
			import, 0,
			"before 1.0, firewalld also forwarded ICMP for zones with the default target; "
			"gwnat forwards it only with the rest");
}
