// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/change/host_bits.h"

#include "base/warnings.h"
#include "config/line.h"
#include "model/address_syntax.h"
#include "model/item.h"

#define WARNINGS_MAX 5

static bool takes_prefixes(const char *name, enum item_id *id)
{
	for (*id = 0; *id < ITEM_ID_COUNT; ++*id)
		if ((item_kinds[*id].parse == parse_prefix ||
		     item_kinds[*id].parse == parse_nodes ||
		     item_kinds[*id].parse == parse_source) &&
		    streq(item_kinds[*id].name, name))
			return true;
	return false;
}

static void check_list(json_t *warnings, enum item_id id, char *list)
{
	char *value;

	while (json_array_size(warnings) < WARNINGS_MAX && (value = item_next_value(id, &list))) {
		char *slash = strchr(value, '/');
		struct parsed network = { 0 }, host = { 0 };

		if (!slash || !parse_prefix(value, &network))
			continue;
		*slash = '\0';
		if (parse_prefix(value, &host) &&
		    memcmp(host.value.prefix.address, network.value.prefix.address,
			   sizeof(host.value.prefix.address)) != 0)
			warnings_add(warnings,
				     "%s %s/%s means all of %s; for one host, leave out the /%s",
				     item_kinds[id].name, value, slash + 1, network.text,
				     slash + 1);
	}
}

static void check_string(json_t *warnings, enum item_id id, const json_t *string)
{
	char *list = xstrdup(json_is_string(string) ? json_string_value(string) : "");

	check_list(warnings, id, list);
	free(list);
}

void warn_of_host_bits(json_t *items, json_t *warnings)
{
	json_t *values, *value;
	const char *name;
	enum item_id id;
	size_t i;

	json_object_foreach(items, name, values) {
		if (!takes_prefixes(name, &id))
			continue;
		check_string(warnings, id, values);
		json_array_foreach(values, i, value)
			check_string(warnings, id, value);
	}
}

void warn_of_host_bits_in_file(const char *text, json_t *warnings)
{
	struct line line = { .raw = text };
	enum item_id id;

	while (line_next(&line)) {
		if (line.type == LINE_ITEM && line.value && takes_prefixes(line.key, &id)) {
			line_cut_comment(&line);
			check_list(warnings, id, line.value);
		}
	}
}
