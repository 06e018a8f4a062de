// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/request.h"

static void describe_fastpath(struct daemon *daemon, json_t *result)
{
	const struct object *settings = model_settings(daemon->running);
	const char *state = "on", *reason = NULL;
	uint32_t connections;

	if (!object_number(settings, ITEM_FASTPATH)) {
		state = "off";
		reason = "it was switched off; run: gwctl fastpath on";
	} else if (!daemon->module_attached) {
		state = "unavailable";
		reason = daemon->module_trouble;
	}
	json_object_set_new(result, "fastpath", json_string(state));
	if (reason)
		json_object_set_new(result, "reason", json_string(reason));

	if (!daemon->module_attached ||
	    module_read_stats(&daemon->module, &connections, NULL, NULL))
		return;
	json_object_set_new(result, "module",
			    json_pack("{s:s, s:s, s:I}", "version", daemon->module.version,
				      "direct",
				      daemon->module.features & GWNAT_F_DIRECT ?
					      object_text(settings, ITEM_FASTPATH_DIRECT) :
					      "unavailable",
				      "connections", (json_int_t)connections));
}

int handle_status(struct request *request)
{
	struct daemon *daemon = request->daemon;
	json_t *result = request->result, *active = json_array();
	const struct object *zone;

	model_for_each(zone, daemon->running, OBJECT_ZONE)
		if (zone_is_active(daemon->running, zone))
			json_array_append_new(active, json_string(zone->name));

	json_object_set_new(result, "version", json_string(GWNAT_RELEASE));
	json_object_set_new(result, "state", json_string("running"));
	describe_fastpath(daemon, result);
	json_object_set_new(result, "forwarding", json_boolean(forwarding_is_on()));
	json_object_set_new(result, "default_zone",
			    json_string(zone_default(daemon->running)->name));
	json_object_set_new(result, "active_zones", active);
	json_object_set_new(result, "unsaved_changes",
			    json_boolean(!model_equal(daemon->running, daemon->saved)));
	return 0;
}
