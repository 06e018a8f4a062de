// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/call.h"

void call_note_refusal(struct call *call, const char *code, const char *format, ...)
{
	va_list arguments;
	char *cause;

	if (call->refusal)
		return;
	va_start(arguments, format);
	cause = xvasprintf(format, arguments);
	va_end(arguments);
	/* The bus takes only UTF-8, and a message may quote half a character. */
	for (char *c = cause; *c; c++)
		*c = (char)(*c & 0x80 ? '?' : *c);
	call->refusal = xasprintf("%s: %s", code, cause);
	free(cause);
}

json_t *call_keep(struct call *call, json_t *json)
{
	json_array_append_new(call->kept, json);
	return json;
}

const char *call_keep_text(struct call *call, const char *format, ...)
{
	va_list arguments;
	json_t *string;
	char *text;

	va_start(arguments, format);
	text = xvasprintf(format, arguments);
	va_end(arguments);
	string = call_keep(call, must(json_string_nocheck(text)));
	free(text);
	return json_string_value(string);
}

struct object *call_keep_object(struct call *call, struct object *object)
{
	return *array_push(call->objects, call->object_count) = object;
}

json_t *call_take_value(struct call *call)
{
	json_t *value = call_keep(call, json_incref(json_array_get(call->arguments, 0)));

	json_array_remove(call->arguments, 0);
	return value;
}

const char *call_take_text(struct call *call)
{
	return json_string_value(call_take_value(call));
}

void call_end(struct call *call)
{
	while (call->object_count)
		object_release(call->objects[--call->object_count]);
	free(call->objects);
	json_decref(call->kept);
	free(call->refusal);
	free(call->name);
}
