// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/wire.h"

#include <errno.h>

#include "base/util.h"

static int read_basic(sd_bus_message *message, char type, json_t *values)
{
	union {
		const char *text;
		int32_t number;
	} basic;
	int result =
		strchr("sobiu", type) ? sd_bus_message_read_basic(message, type, &basic) : -EINVAL;

	if (result < 0)
		return result;
	if (type == 's' || type == 'o')
		return json_array_append_new(values, json_string(basic.text));
	return json_array_append_new(values, type == 'b' ? json_boolean(basic.number) :
							   json_integer(basic.number));
}

static json_t *pairs_to_object(const json_t *pairs)
{
	json_t *object = json_object(), *pair;
	size_t i;

	json_array_foreach(pairs, i, pair)
		json_object_set(object, wire_text_at(pair, 0), json_array_get(pair, 1));
	return object;
}

/* The bus limits how deep this goes. */
static int read_container(sd_bus_message *message, char type, const char *contents, json_t *values)
{
	bool is_dictionary = type == SD_BUS_TYPE_ARRAY && *contents == '{';
	int result = sd_bus_message_enter_container(message, type, contents);
	json_t *inner = json_array();

	if (result >= 0)
		result = wire_read(message, inner);
	if (result >= 0)
		result = sd_bus_message_exit_container(message);
	if (is_dictionary)
		json_array_append_new(values, pairs_to_object(inner));
	else
		json_array_append(values,
				  type == SD_BUS_TYPE_VARIANT ? json_array_get(inner, 0) : inner);
	json_decref(inner);
	return result;
}

int wire_read(sd_bus_message *message, json_t *values)
{
	const char *contents;
	int result;
	char type;

	while ((result = sd_bus_message_peek_type(message, &type, &contents)) > 0) {
		result = contents ? read_container(message, type, contents, values) :
				    read_basic(message, type, values);
		if (result < 0)
			break;
	}
	return result;
}

size_t wire_type_length(const char *signature)
{
	size_t length = strspn(signature, "a");
	int depth = 0;

	do {
		depth += !!strchr("({", signature[length]) - !!strchr(")}", signature[length]);
		length++;
	} while (depth);
	return length;
}

/* firewalld's variants hold nothing else. */
static const char *signature_of(const json_t *value)
{
	size_t width = json_array_size(json_array_get(value, 0));

	if (json_is_array(value))
		return !width ? "as" : width == 2 ? "a(ss)" : "a(ssss)";
	if (json_is_object(value))
		return "a{ss}";
	return json_is_string(value) ? "s" : json_is_integer(value) ? "i" : "b";
}

static int write_value(sd_bus_message *message, const char *type, json_t *value);

static int write_elements(sd_bus_message *message, const char *type, json_t *values)
{
	const char *key;
	json_t *value;
	int result = 0;
	size_t i;

	json_array_foreach(values, i, value)
		if (result >= 0)
			result = write_value(message, type, value);
	json_object_foreach(values, key, value) {
		json_t *pair = json_pack("[s, O]", key, value);

		if (result >= 0)
			result = write_value(message, type, pair);
		json_decref(pair);
	}
	return result;
}

static int write_container(sd_bus_message *message, const char *type, json_t *value)
{
	bool bracketed = strchr("({", *type);
	const char *contents = strndupa(type + 1, wire_type_length(type) - 1 - bracketed);
	int kind = *type == '(' ? SD_BUS_TYPE_STRUCT : bracketed ? SD_BUS_TYPE_DICT_ENTRY : *type;
	int result;

	if (kind == SD_BUS_TYPE_VARIANT)
		contents = signature_of(value);
	result = sd_bus_message_open_container(message, (char)kind, contents);
	if (result >= 0 && bracketed)
		result = wire_write(message, contents, value);
	else if (result >= 0)
		result = (kind == SD_BUS_TYPE_ARRAY ? write_elements :
						      write_value)(message, contents, value);
	return result < 0 ? result : sd_bus_message_close_container(message);
}

static int write_value(sd_bus_message *message, const char *type, json_t *value)
{
	int32_t number = *type == 'b' ? json_is_true(value) : (int32_t)json_integer_value(value);

	if (*type == 's' || *type == 'o')
		return sd_bus_message_append_basic(message, *type, json_string_value(value));
	if (*type == 'b' || *type == 'i')
		return sd_bus_message_append_basic(message, *type, &number);
	return write_container(message, type, value);
}

int wire_write(sd_bus_message *message, const char *signature, const json_t *values)
{
	int result = 0;

	for (size_t i = 0; *signature && result >= 0; signature += wire_type_length(signature))
		result = write_value(message, signature, json_array_get(values, i++));
	return result;
}
