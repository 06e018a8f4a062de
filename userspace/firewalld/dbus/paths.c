// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/paths.h"

#include "base/json.h"

static const char *folder_of(struct call *call, enum object_kind kind)
{
	return call_keep_text(call, CONFIG_PATH "/%s/",
			      strrchr(interface_name(api_kinds[kind].interface), '.') + 1);
}

const char *path_of_object(struct call *call, enum object_kind kind, const char *name)
{
	json_t *numbers = call->bridge->numbers[kind];

	if (!json_object_get(numbers, name))
		json_object_set_new(
			numbers, name,
			json_sprintf("%llu", (unsigned long long)call->bridge->next_number++));
	return call_keep_text(call, "%s%s", folder_of(call, kind), json_text(numbers, name));
}

void path_follow_rename(struct bridge *bridge, enum object_kind kind, const char *from,
			const char *to)
{
	json_object_set(bridge->numbers[kind], to, json_object_get(bridge->numbers[kind], from));
	json_object_del(bridge->numbers[kind], from);
}

bool path_locate(struct call *call, const char *path)
{
	const char *name;
	json_t *number;

	call->own_interface = streq(path, ROOT_PATH) ? ROOT : CONFIG;
	if (streq(path, ROOT_PATH) || streq(path, CONFIG_PATH))
		return true;
	for (enum object_kind kind = OBJECT_ZONE; kind <= OBJECT_SET; kind++) {
		const char *folder = folder_of(call, kind);

		if (!starts_with(path, folder))
			continue;
		call->own_interface = api_kinds[kind].interface;
		json_object_foreach(call->bridge->numbers[kind], name, number)
			if (streq(json_string_value(number), path + strlen(folder)))
				return (call->name = xstrdup(name));
	}
	return false;
}
