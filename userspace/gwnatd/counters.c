// SPDX-License-Identifier: GPL-2.0
/* The request "counters". */
#include "gwnatd/meters.h"
#include "gwnatd/tracking/tracking.h"

static void list(struct request *request, const char *group)
{
	const struct daemon *daemon = request->daemon;
	json_t *array = json_array(), *figures;
	const char *name;

	json_object_foreach(json_object_get(daemon->meters, group), name, figures) {
		json_t *row = json_pack("{s:s, s:s*}", "name", name, "zone",
					streq(group, "interfaces") ?
						zone_of_interface(daemon->running, name)->name :
						NULL);

		json_object_update(row, figures);
		json_array_append_new(array, row);
	}
	json_object_set_new(request->result, group, array);
}

int handle_counters(struct request *request)
{
	struct daemon *daemon = request->daemon;
	int error = meters_read(daemon, daemon->installed);

	if (error)
		return fail_with(&request->error, ERROR_KERNEL,
				 "cannot read the counters: %s; try again", strerror(-error));
	tracking_catch_up(daemon);
	/* So that not even a crash takes back what has been shown. */
	meters_save(daemon);
	list(request, "interfaces");
	list(request, "zones");
	list(request, "declined");
	list(request, "events");
	json_object_set_new(request->result, "uptime", json_real(uptime()));
	return 0;
}
