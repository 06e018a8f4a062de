// SPDX-License-Identifier: GPL-2.0
#include "state/expiry.h"

#include "base/json.h"

static void expire(json_t **records, json_int_t now)
{
	json_t *next = json_array(), *record;
	size_t i;

	json_array_foreach(*records, i, record)
		if (!json_count(record, "expires") || json_count(record, "expires") > now)
			json_array_append(next, record);
	json_decref(*records);
	*records = next;
}

static json_int_t earliest(const json_t *records, json_int_t next)
{
	const json_t *record;
	size_t i;

	json_array_foreach(records, i, record) {
		json_int_t expires = json_count(record, "expires");

		if (expires && (!next || expires < next))
			next = expires;
	}
	return next;
}

void supplement_expire(struct supplement *supplement, json_int_t now)
{
	expire(&supplement->grants, now);
	expire(&supplement->blocks, now);
}

json_int_t supplement_next_expiry(const struct supplement *supplement)
{
	return earliest(supplement->blocks, earliest(supplement->grants, 0));
}
