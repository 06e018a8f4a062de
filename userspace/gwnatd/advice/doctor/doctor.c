// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/doctor/doctor.h"

#include "gwnatd/advice/doctor/devices.h"
#include "gwnatd/advice/doctor/egress.h"
#include "gwnatd/advice/doctor/expectations.h"
#include "gwnatd/advice/doctor/history.h"
#include "gwnatd/advice/doctor/module.h"
#include "gwnatd/advice/doctor/rules.h"
#include "gwnatd/advice/doctor/tables.h"
#include "gwnatd/advice/doctor/uplinks.h"
#include "gwnatd/advice/listening.h"
#include "model/zone.h"

static void find_legs(struct examination *e)
{
	const struct host *host = e->facts->host;
	struct dict known = { 0 };

	host_addresses_for_each(own, &host->addresses) {
		const struct object *zone = zone_of_interface(e->model, own->interface);
		const struct link *link = link_named(&host->links, own->interface);
		struct prefix node = neighbour_of(own);
		bool uplink = object_masquerades(zone);

		if (!uplink)
			zone = zone_of_sender(e->model, &node, own->interface);
		/* Docker, Podman and libvirt put their own bridges in such zones. */
		if (!uplink && object_number(zone, ITEM_TARGET) == TARGET_ACCEPT && link &&
		    link_is_guest_bridge(&host->links, link))
			continue;
		if (streq(own->interface, "lo") || prefix_is_link_local(&node) ||
		    dict_get(&known, own->interface) ||
		    (!uplink && zone == zone_default(e->model) &&
		     !object_find(zone, ITEM_INTERFACE, own->interface) &&
		     !zone_of_source(e->model, &node)))
			continue;
		dict_add(&known, own->interface, e);
		*array_push(e->legs, e->leg_count) = (struct leg){ own->interface, zone, uplink };
	}
	dict_clear(&known);
}

json_t *doctor_examine(const struct facts *facts, const struct usage *usage)
{
	struct examination e = { .usage = usage, .facts = facts, .model = facts->rules->model };
	json_t *findings = json_array();

	for (int severity = 0; severity < SEVERITY_COUNT; severity++)
		e.findings[severity] = json_array();
	host_terrain_open(&e.terrain, facts->host);
	find_legs(&e);
	examine_rules(&e);
	examine_expectations(&e);
	examine_egress(&e);
	examine_module(&e);
	examine_tables(&e);
	examine_devices(&e);
	examine_history(&e);
	examine_uplinks(&e);
	for (int severity = 0; severity < SEVERITY_COUNT; severity++) {
		json_array_extend(findings, e.findings[severity]);
		json_decref(e.findings[severity]);
	}
	host_terrain_close(&e.terrain);
	free(e.legs);
	return findings;
}
