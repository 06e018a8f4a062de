// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/counters.h"

#include "model/zone.h"

static void list(struct request *request, const char *group)
{
	const struct model *running = request->gateway->state.now.running;
	struct dict zones = zones_by_interface(running);
	json_t *array = json_array(), *totals;
	const char *name;

	json_object_foreach(counters_group(request->gateway->kernel->counters, group), name,
			    totals) {
		const char *zone = streq(group, "interfaces") ?
					   zone_in_index(running, &zones, name)->name :
					   NULL;
		json_t *row = json_pack("{s:s, s:s*}", "name", name, "zone", zone);

		json_object_update(row, totals);
		json_array_append_new(array, row);
	}
	json_object_set_new(request->result, group, array);
	dict_clear(&zones);
}

static int handle_counters(struct request *request)
{
	struct kernel *kernel = request->gateway->kernel;
	int error = kernel_collect_counters(kernel);

	if (error)
		return fail_with(&request->error, ERROR_KERNEL,
				 "cannot read the counters: %s; try again", strerror(-error));
	tracking_catch_up(kernel->tracking);
	/* So that not even a crash takes back what has been shown. */
	counters_save(kernel->counters);
	list(request, "interfaces");
	list(request, "zones");
	list(request, "declined");
	list(request, "events");
	json_object_set_new(request->result, "uptime", json_real(uptime()));
	return 0;
}

const struct command counters_commands[] = {
	{ "counters", handle_counters, "" },
	{ 0 },
};
