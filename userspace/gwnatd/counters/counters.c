// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/counters/counters.h"

#include "base/json.h"
#include "gwnatd/store/counter_file.h"

static json_t *member(json_t *object, const char *key)
{
	if (!json_is_object(json_object_get(object, key)))
		json_object_set_new(object, key, json_object());
	return json_object_get(object, key);
}

static void add(json_t *object, const char *key, uint64_t more)
{
	json_object_set_new(object, key, json_integer(json_count(object, key) + (json_int_t)more));
}

json_t *counters_group(struct counters *counters, const char *group)
{
	return member(counters->totals, group);
}

json_t *counters_traffic(struct counters *counters, const char *group, const char *name)
{
	static const char nothing[] = "{s:{s:i, s:i, s:i, s:i}}";
	json_t *traffic = member(counters_group(counters, group), name);

	for (const char *const *path = (const char *[]){ "fast", "slow", NULL };
	     *path && !json_object_get(traffic, "denied"); path++)
		json_object_update_new(traffic,
				       json_pack(nothing, *path, "rx_packets", 0, "rx_bytes", 0,
						 "tx_packets", 0, "tx_bytes", 0));
	add(member(traffic, "denied"), "packets", 0);
	add(member(traffic, "denied"), "bytes", 0);
	return traffic;
}

void counters_add_traffic(json_t *traffic, const char *path, const char *key, uint64_t more)
{
	add(member(traffic, path), key, more);
}

void counters_add(struct counters *counters, const char *group, const struct counter *counter,
		  uint64_t more)
{
	json_t *total = member(counters_group(counters, group), counter->name);

	json_object_set_new(total, "help", json_string(counter->help));
	add(total, "count", more);
}

void counters_save(struct counters *counters)
{
	counter_file_save(counters->file, counters->totals);
}

void counters_open(struct counters *counters, struct kept_file *file)
{
	*counters = (struct counters){ counter_file_load(file), file };
}

void counters_close(struct counters *counters)
{
	json_decref(counters->totals);
}
