// SPDX-License-Identifier: GPL-2.0
#include "control/protocol.h"

#include "base/json.h"

int control_address(struct sockaddr_un *address, const char *path, struct error *error)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	if (!*path || strlen(path) >= sizeof(address->sun_path))
		return fail_with(error, ERROR_INVALID, "a socket's path has 1 to %zu characters",
				 sizeof(address->sun_path) - 1);
	memcpy(address->sun_path, path, strlen(path));
	return 0;
}

json_t *request_parse(const char *text, size_t length, struct error *error)
{
	json_error_t syntax;
	json_t *request = json_loadb(text, length, JSON_REJECT_DUPLICATES, &syntax);

	if (!request)
		fail_with(error, ERROR_BAD_REQUEST, "the request is not JSON: %s", syntax.text);
	else if (json_count(request, "version") < 1 || !*json_text(request, "command"))
		fail_with(error, ERROR_BAD_REQUEST,
			  "a request needs a \"version\" and a \"command\"");
	else if (json_count(request, "version") > CONTROL_VERSION)
		fail_with(
			error, ERROR_UNSUPPORTED,
			"gwnatd speaks only version %d of the protocol; restart it after an upgrade",
			CONTROL_VERSION);
	else
		return request;
	json_decref(request);
	return NULL;
}

static void read_value(struct object *object, enum item_id id, const json_t *value,
		       struct error *error)
{
	bool flag = item_kinds[id].arity == ARITY_FLAG;

	if (flag ? !json_is_boolean(value) : !json_is_string(value))
		fail_with(error, ERROR_BAD_REQUEST, "%s: %s takes %s", object->title,
			  item_kinds[id].name, flag ? "true or false" : "strings");
	else if (!json_is_false(value))
		object_add_list(object, id, flag ? "" : json_string_value(value), 0, error);
}

static void read_items(struct object *object, json_t *items, struct error *error)
{
	json_t *values, *value;
	const char *name;
	size_t i;

	json_object_foreach(items, name, values) {
		bool is_names = object->kind == OBJECT_SET && streq(name, item_json_key(ITEM_NAME));
		int id = is_names ? ITEM_NAME : item_id_named(object->kind, name);

		if (id < 0) {
			fail_with(error, ERROR_UNSUPPORTED, "%s: gwnatd knows no item \"%.100s\"",
				  object->title, name);
		} else if (json_is_array(values)) {
			json_array_foreach(values, i, value)
				read_value(object, id, value, error);
		} else if (!json_is_null(values)) {
			read_value(object, id, values, error);
		}
	}
}

struct object *object_from_request(const json_t *request, struct error *error)
{
	int kind = object_kind_named(json_text(request, "kind"));
	json_t *items = json_object_get(request, "items");
	unsigned int errors = error->count;
	struct object *object;
	struct item *item;

	if (kind < 0 || (items && !json_is_object(items))) {
		fail_with(
			error, ERROR_BAD_REQUEST,
			"the request needs a \"kind\" such as \"zone\", and \"items\" is an object");
		return NULL;
	}
	object = object_parse(kind, json_text(request, "name"), 0, error);
	if (object)
		read_items(object, items, error);
	if (!object || error->count != errors) {
		object_release(object);
		return NULL;
	}
	if (!json_flag(request, "as_typed"))
		dict_for_each(item, &object->items)
			item->spelling = item->text;
	return object;
}

static json_t *items_to_json(const struct object *object, enum item_id id, bool as_typed)
{
	const struct item *item;
	json_t *values;

	if (item_kinds[id].arity == ARITY_FLAG)
		return json_boolean(object_flag(object, id));
	if (item_kinds[id].arity == ARITY_SINGLE)
		return json_pack("s?", object_text(object, id));
	values = json_array();
	object_for_each(item, object, id)
		json_array_append_new(values, json_string(as_typed ? item->spelling : item->text));
	return values;
}

json_t *object_to_json(const struct object *object, bool as_typed)
{
	json_t *json = json_pack("{s:s}", "name", object->name);

	for (int id = 0; id < ITEM_ID_COUNT; id++)
		if (item_applies(id, object->kind))
			json_object_set_new(json, item_json_key(id),
					    items_to_json(object, id, as_typed));
	return json;
}
