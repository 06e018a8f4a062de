// SPDX-License-Identifier: GPL-2.0
#include "gwctl/cli/invocation.h"

#include "base/json.h"
#include "control/protocol.h"

void invocation_init(struct invocation *in)
{
	*in = (struct invocation){
		.title = "gwctl",
		.arguments = json_array(),
		.options = json_object(),
		.request = json_pack("{s:i}", "version", CONTROL_VERSION),
	};
}

void invocation_uninit(struct invocation *in)
{
	json_decref(in->arguments);
	json_decref(in->options);
	json_decref(in->origin);
	json_decref(in->request);
	json_decref(in->result);
}

const char *argument_at(const struct invocation *in, size_t index)
{
	return json_string_value(json_array_get(in->arguments, index));
}

bool option_given(const struct invocation *in, const char *name)
{
	return json_object_get(in->options, name);
}

const char *option_text(const struct invocation *in, const char *name)
{
	const json_t *value = json_object_get(in->options, name);

	if (json_is_array(value))
		value = json_array_get(value, json_array_size(value) - 1);
	return json_string_value(value);
}

unsigned long option_number(const struct invocation *in, const char *name, unsigned long fallback)
{
	return option_given(in, name) ? (unsigned long)json_count(in->options, name) : fallback;
}

bool has_items(const struct invocation *in)
{
	return json_object_size(json_object_get(in->request, "items"));
}
