// SPDX-License-Identifier: GPL-2.0
/* 10.141.0.5/16 stands for the whole network, though its writer may have meant one host. */
#include "config/line.h"
#include "gwnatd/request.h"

#define WARNINGS_MAX 5

static bool takes_prefixes(const char *name, enum item_id *id)
{
	for (*id = 0; *id < ITEM_ID_COUNT; ++*id)
		if ((item_kinds[*id].parse == parse_prefix ||
		     item_kinds[*id].parse == parse_source) &&
		    streq(item_kinds[*id].name, name))
			return true;
	return false;
}

static void check_list(struct request *request, enum item_id id, char *list)
{
	char *value;

	while (json_array_size(request->warnings) < WARNINGS_MAX &&
	       (value = item_next_value(id, &list))) {
		char *slash = strchr(value, '/');
		struct parsed network = { 0 }, host = { 0 };

		if (!slash || !parse_prefix(value, &network))
			continue;
		*slash = '\0';
		if (parse_prefix(value, &host) &&
		    memcmp(host.value.prefix.address, network.value.prefix.address,
			   sizeof(host.value.prefix.address)) != 0)
			request_warn(request,
				     "%s %s/%s means all of %s; for one host, leave out the /%s",
				     item_kinds[id].name, value, slash + 1, network.text,
				     slash + 1);
	}
}

static void check_string(struct request *request, enum item_id id, const json_t *string)
{
	char *list = xstrdup(json_is_string(string) ? json_string_value(string) : "");

	check_list(request, id, list);
	free(list);
}

void warn_of_host_bits(struct request *request)
{
	json_t *items = json_object_get(request->json, "items"), *values, *value;
	const char *name;
	enum item_id id;
	size_t i;

	json_object_foreach(items, name, values) {
		if (!takes_prefixes(name, &id))
			continue;
		check_string(request, id, values);
		json_array_foreach(values, i, value)
			check_string(request, id, value);
	}
}

void warn_of_host_bits_in_file(struct request *request, const char *text)
{
	struct line line = { .raw = text };
	enum item_id id;

	while (line_next(&line)) {
		if (line.type == LINE_ITEM && line.value && takes_prefixes(line.key, &id)) {
			line_cut_comment(&line);
			check_list(request, id, line.value);
		}
	}
}
