// SPDX-License-Identifier: GPL-2.0
/* One call's arguments, its refusal, and the memory that lasts as long as it does. */
#include "firewalld/dbus/bridge.h"

void note_refusal(struct call *call, const char *code, const char *format, ...)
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

json_t *keep(struct call *call, json_t *json)
{
	json_array_append_new(call->kept, json);
	return json;
}

const char *keep_text(struct call *call, const char *format, ...)
{
	va_list arguments;
	json_t *string;
	char *text;

	va_start(arguments, format);
	text = xvasprintf(format, arguments);
	va_end(arguments);
	string = keep(call, must(json_string_nocheck(text)));
	free(text);
	return json_string_value(string);
}

struct object *keep_object(struct call *call, struct object *object)
{
	return *array_push(call->objects, call->object_count) = object;
}

json_t *take_value(struct call *call)
{
	json_t *value = keep(call, json_incref(json_array_get(call->arguments, 0)));

	json_array_remove(call->arguments, 0);
	return value;
}

const char *take_text(struct call *call)
{
	return json_string_value(take_value(call));
}

json_t *take_field(struct call *call)
{
	const char *signature = call->method->field->signature;
	json_t *parts;

	if (*signature != '(')
		return *signature == 'b' ? json_true() : take_value(call);
	parts = keep(call, json_array());
	while (*++signature != ')')
		json_array_append(parts, take_value(call));
	return parts;
}

struct object *take_subject(struct call *call)
{
	enum object_kind kind = call->method->kind;
	const char *name = call->name ? call->name : take_text(call);

	if (kind == OBJECT_ZONE && !*name)
		name = setting(call, ITEM_DEFAULT_ZONE);
	return name ? load(call, kind, name) : NULL;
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
