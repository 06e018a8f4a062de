// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/store/counter_file.h"

#include "base/json.h"
#include "gwnatd/host/host.h"

#define FORMAT 1
#define KEY_COUNTERS "figures"

json_t *counter_file_load(const struct kept_file *file)
{
	json_t *json = json_load_file(file->path, 0, NULL);
	json_t *counters = json_object_get(json, KEY_COUNTERS);
	bool usable = json_count(json, "format") == FORMAT &&
		      streq(json_text(json, "boot"), boot_id()) && json_is_object(counters);

	counters = usable ? json_incref(counters) : json_object();
	json_decref(json);
	return counters;
}

void counter_file_save(struct kept_file *file, json_t *counters)
{
	json_t *json = json_pack("{s:i, s:s, s:O}", "format", FORMAT, "boot", boot_id(),
				 KEY_COUNTERS, counters);
	char *text = must(json_dumps(json, JSON_COMPACT));

	kept_file_write(file, text);
	json_decref(json);
	free(text);
}
