// SPDX-License-Identifier: GPL-2.0
#include "gwctl/common/rates.h"

#include "base/json.h"
#include "base/util.h"

double seconds_between(const json_t *before, const json_t *now)
{
	return json_number_value(json_object_get(now, "uptime")) -
	       json_number_value(json_object_get(before, "uptime"));
}

json_t *index_by(const json_t *rows, const char *key)
{
	json_t *index = json_object(), *row;
	size_t i;

	json_array_foreach(rows, i, row)
		json_object_set(index, json_text(row, key), row);
	return index;
}

json_t *rate_of(const json_t *now, const json_t *before, const char *key, double seconds)
{
	json_int_t growth = json_count(now, key) - json_count(before, key);

	return json_real(growth > 0 && seconds > 0 ? (double)growth / seconds : 0);
}
