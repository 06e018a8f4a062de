// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/fields.h"

#include <ctype.h>

#include "base/text.h"
#include "firewalld/dbus/resolve.h"
#include "firewalld/dbus/rich.h"
#include "firewalld/dbus/wire.h"
#include "model/address_syntax.h"
#include "model/nat.h"

#define ZONE BIT(OBJECT_ZONE)
#define POLICY BIT(OBJECT_POLICY)
#define SERVICE BIT(OBJECT_SERVICE)
#define SET BIT(OBJECT_SET)
#define IPSET_MARKER "ipset:"

static const char *const targets[2][4] = { { "default", "ACCEPT", "%%REJECT%%", "DROP" },
					   { "CONTINUE", "ACCEPT", "REJECT", "DROP" } };

static const char *port_to_text(struct call *call, const struct field *field, const json_t *value)
{
	const char *ports = resolve_ports(call, wire_text_at(value, 0), wire_text_at(value, 1));

	return ports ? call_keep_text(call, "%s/%s", ports, wire_text_at(value, 1)) : NULL;
}

static json_t *port_to_value(const struct item *item, enum object_kind kind)
{
	char text[PORTS_TEXT_MAX];

	return json_pack("[s, s]", ports_text(&item->value.ports, text),
			 protocol_name(item->value.ports.protocol));
}

static const char *protocol_to_text(struct call *call, const struct field *field,
				    const json_t *value)
{
	return resolve_protocol(call, json_string_value(value));
}

static const char *forward_to_text(struct call *call, const struct field *field,
				   const json_t *value)
{
	const char *protocol = wire_text_at(value, 1), *address = wire_text_at(value, 3);
	const char *ports = resolve_ports(call, wire_text_at(value, 0), protocol);
	const char *to_ports = *wire_text_at(value, 2) ?
				       resolve_ports(call, wire_text_at(value, 2), protocol) :
				       "";

	if (!ports || !to_ports)
		return NULL;
	if (*address && !parse_address(address, &(struct parsed){ 0 }))
		return call_refuse(call, "INVALID_ADDR", "%s", address);
	return call_keep_text(
		call, strchr(address, ':') && *address != '[' ? "%s/%s:[%s]:%s" : "%s/%s:%s:%s",
		ports, protocol, address, to_ports);
}

static json_t *forward_to_value(const struct item *item, enum object_kind kind)
{
	const struct port_forward *forward = item->value.detail;
	char ports[PORTS_TEXT_MAX], to_ports[PORTS_TEXT_MAX], address[ADDRESS_TEXT_MAX];

	if (forward->address.family)
		return NULL;
	return json_pack("[s, s, s, s]", ports_text(&forward->ports, ports),
			 protocol_name(forward->ports.protocol),
			 forward->to_ports.last ? ports_text(&forward->to_ports, to_ports) : "",
			 forward->to_address.family ? prefix_text(&forward->to_address, address) :
						      "");
}

static const char *source_to_text(struct call *call, const struct field *field, const json_t *value)
{
	const char *text = json_string_value(value);

	if (source_set_name(text))
		return call_refuse(call, field->fault, "%s: write " IPSET_MARKER "NAME", text);
	if (strncmp(text, IPSET_MARKER, strlen(IPSET_MARKER)) != 0)
		return text;
	return call_keep_text(call, "set:%s", text + strlen(IPSET_MARKER));
}

static json_t *source_to_value(const struct item *item, enum object_kind kind)
{
	char *text = strdupa(item->spelling);

	if (source_set_name(item->text))
		return json_sprintf(IPSET_MARKER "%s", source_set_name(item->text));
	for (char *c = text; *c && item->value.prefix.family == AF_PACKET; c++)
		*c = (char)toupper((unsigned char)*c);
	return json_string(text);
}

/* Clients drop the host bits before they look for an entry, but keep a /32. */
static json_t *entry_to_value(const struct item *item, enum object_kind kind)
{
	if (!strchr(item->spelling, '/'))
		return json_string(item->spelling);
	return json_sprintf("%.*s/%u", (int)strcspn(item->text, "/"), item->text,
			    item->value.prefix.length);
}

static const char *target_to_text(struct call *call, const struct field *field, const json_t *value)
{
	const char *const *words = targets[field->kinds == POLICY],
			  *text = json_string_value(value);

	if (streq(text, words[TARGET_DEFAULT]) || streq(text, "{chain}_{zone}"))
		return "default";
	if (streq(text, words[TARGET_REJECT]))
		return "reject";
	if (lists_word(" ACCEPT DROP ", text))
		return text;
	return call_refuse(call, field->fault, "'%s' is not %s, ACCEPT, REJECT or DROP", text,
			   words[0]);
}

static json_t *target_to_value(const struct item *item, enum object_kind kind)
{
	return json_string(targets[kind == OBJECT_POLICY][item->value.number]);
}

static const char *number_to_text(struct call *call, const struct field *field, const json_t *value)
{
	return call_keep_text(call, "%lld", json_integer_value(value));
}

static json_t *number_to_value(const struct item *item, enum object_kind kind)
{
	return json_integer(item->value.number);
}

/* A description from XML has line breaks. */
static const char *prose_to_text(struct call *call, const struct field *field, const json_t *value)
{
	char *text = (char *)call_keep_text(call, "%s", json_string_value(value)), *end = text;

	for (const char *c = text; *c; c++) {
		if (!isspace((unsigned char)*c))
			*end++ = *c;
		else if (end > text && c[1] && !isspace((unsigned char)c[1]))
			*end++ = ' ';
	}
	*end = '\0';
	return text;
}

const struct field field_table[] = {
	{ "version", "Version", NULL, "s", "INVALID_VALUE", ITEM_VERSION,
	  ZONE | POLICY | SERVICE | SET, prose_to_text, NULL, "version", "version" },
	{ "short", "Short", NULL, "s", "INVALID_VALUE", ITEM_SUMMARY, ZONE | POLICY | SERVICE | SET,
	  prose_to_text, NULL, "short", "short" },
	{ "description", "Description", NULL, "s", "INVALID_VALUE", ITEM_DESCRIPTION,
	  ZONE | POLICY | SERVICE | SET, prose_to_text, NULL, "description", "description" },
	{ "target", "Target", NULL, "s", "INVALID_TARGET", ITEM_TARGET, ZONE, target_to_text,
	  target_to_value, "target", "target" },
	{ "target", "Target", NULL, "s", "INVALID_TARGET", ITEM_TARGET, POLICY, target_to_text,
	  target_to_value, "target", "target" },
	{ "priority", "Priority", NULL, "i", "INVALID_PRIORITY", ITEM_PRIORITY, POLICY,
	  number_to_text, number_to_value, "priority", "priority" },
	{ "ingress_priority", "IngressPriority", NULL, "i", "INVALID_PRIORITY",
	  ITEM_INGRESS_PRIORITY, ZONE, number_to_text, number_to_value, "priority", "priority" },
	{ "egress_priority", "EgressPriority", NULL, "i", "INVALID_PRIORITY", ITEM_EGRESS_PRIORITY,
	  ZONE, number_to_text, number_to_value, "priority", "priority" },
	{ "ingress_zones", "IngressZone", "IngressZones", "s", "INVALID_ZONE", ITEM_FROM, POLICY,
	  NULL, NULL, "zone", "zones" },
	{ "egress_zones", "EgressZone", "EgressZones", "s", "INVALID_ZONE", ITEM_TO, POLICY, NULL,
	  NULL, "zone", "zones" },
	{ "interfaces", "Interface", "Interfaces", "s", "INVALID_INTERFACE", ITEM_INTERFACE, ZONE,
	  NULL, NULL, "interface", "interfaces" },
	{ "sources", "Source", "Sources", "s", "INVALID_ADDR", ITEM_SOURCE, ZONE, source_to_text,
	  source_to_value, "source", "sources" },
	{ "services", "Service", "Services", "s", "INVALID_SERVICE", ITEM_SERVICE, ZONE | POLICY,
	  NULL, NULL, "service", "services" },
	{ "ports", "Port", "Ports", "(ss)", "INVALID_PORT", ITEM_PORT, ZONE | POLICY | SERVICE,
	  port_to_text, port_to_value, "port protocol", "ports" },
	{ "source_ports", "SourcePort", "SourcePorts", "(ss)", "INVALID_PORT", ITEM_SOURCE_PORT,
	  ZONE | POLICY | SERVICE, port_to_text, port_to_value, "port protocol", "ports" },
	{ "protocols", "Protocol", "Protocols", "s", "INVALID_PROTOCOL", ITEM_PROTOCOL,
	  ZONE | POLICY | SERVICE, protocol_to_text, NULL, "protocol", "protocols" },
	{ "icmp_blocks", "IcmpBlock", "IcmpBlocks", "s", "INVALID_ICMPTYPE", ITEM_ICMP_BLOCK,
	  ZONE | POLICY, NULL, NULL, "icmptype", "icmptypes" },
	{ "icmp_block_inversion", "IcmpBlockInversion", NULL, "b", "INVALID_VALUE",
	  ITEM_ICMP_BLOCK_INVERSION, ZONE, NULL, NULL, "", "flag" },
	{ "masquerade", "Masquerade", NULL, "b", "INVALID_VALUE", ITEM_MASQUERADE, ZONE | POLICY,
	  NULL, NULL, "", "masquerade" },
	{ "forward", "Forward", NULL, "b", "INVALID_VALUE", ITEM_FORWARD, ZONE, NULL, NULL, "",
	  "forward" },
	{ "forward_ports", "ForwardPort", "ForwardPorts", "(ssss)", "INVALID_FORWARD",
	  ITEM_FORWARD_PORT, ZONE | POLICY, forward_to_text, forward_to_value,
	  "port protocol toport toaddr", "ports" },
	{ "rules_str", "RichRule", "RichRules", "s", "INVALID_RULE", ITEM_RULE, ZONE, rich_to_text,
	  rich_to_value, "rule", "rules" },
	{ "rich_rules", "RichRule", "RichRules", "s", "INVALID_RULE", ITEM_RULE, POLICY,
	  rich_to_text, rich_to_value, "rule", "rules" },
	{ "includes", "Include", "Includes", "s", "INVALID_SERVICE", ITEM_INCLUDE, SERVICE, NULL,
	  NULL, "include", "includes" },
	{ "helpers", "Helper", "Helpers", "s", "INVALID_HELPER", ITEM_HELPER, SERVICE, NULL, NULL,
	  "helper", "helpers" },
	{ "modules", "Module", "Modules", "s", "INVALID_MODULE", ITEM_MODULE, SERVICE, NULL, NULL,
	  "module", "modules" },
	{ "entries", "Entry", "Entries", "s", "INVALID_ENTRY", ITEM_ENTRY, SET, NULL,
	  entry_to_value, "entry", "entries" },
	{ 0 },
};

/* A variant can hold anything. */
static bool has_shape(const json_t *value, const char *signature)
{
	if (*signature != '(')
		return *signature == 's' ? json_is_string(value) :
		       *signature == 'i' ? json_is_integer(value) :
					   json_is_boolean(value);
	for (size_t i = 0; i < json_array_size(value); i++)
		if (!wire_text_at(value, i))
			return false;
	return json_array_size(value) == strlen(signature) - 2;
}

struct item *field_item(struct call *call, const struct field *field, const json_t *value)
{
	const char *text = json_string_value(value);
	struct error error = { 0 };
	struct item *item;

	if (!has_shape(value, field->signature))
		return call_refuse(call, "INVALID_TYPE", "%s holds values of type %s", field->key,
				   field->signature);
	if (field->to_text && !(text = field->to_text(call, field, value)))
		return NULL;
	item = item_parse(field->id, text, "gwnat", 0, &error);
	if (item && item_is_host_list(item) && !strchr(text, '[')) {
		item_release(item);
		return call_refuse(call, field->fault, "%s: not an address or a prefix", text);
	}
	return item ? item : call_refuse(call, field->fault, "%s", error.message);
}

static json_t *value_of(const struct field *field, const struct item *item, enum object_kind kind)
{
	return field->to_value ? field->to_value(item, kind) : json_string(item->spelling);
}

static json_t *get_single(struct call *call, const struct field *field, const struct object *object)
{
	const char *text = object_text(object, field->id);
	struct item *item = text ? item_parse(field->id, text, "", 0, &(struct error){ 0 }) : NULL;
	json_t *value = item ? value_of(field, item, object->kind) : json_string("");

	item_release(item);
	return call_keep(call, value);
}

/* firewalld lists a running zone's ICMP blocks so. There are a few dozen types at most. */
static json_t *get_sorted(struct call *call, const struct object *object, enum item_id id)
{
	json_t *values = call_keep(call, json_array());
	const struct item *item;

	object_for_each(item, object, id) {
		size_t at = 0;

		while (wire_text_at(values, at) && strcmp(wire_text_at(values, at), item->text) < 0)
			at++;
		json_array_insert_new(values, at, json_string(item->text));
	}
	return values;
}

json_t *field_get(struct call *call, const struct field *field, const struct object *object)
{
	const struct item *item;
	json_t *values;

	if (item_kinds[field->id].arity == ARITY_FLAG)
		return json_boolean(object_flag(object, field->id));
	if (item_kinds[field->id].arity == ARITY_SINGLE)
		return get_single(call, field, object);
	if (field->id == ITEM_ICMP_BLOCK && object->kind == OBJECT_ZONE && !call->permanent)
		return get_sorted(call, object, field->id);
	values = call_keep(call, json_array());
	object_for_each(item, object, field->id)
		json_array_append_new(values, value_of(field, item, object->kind));
	return values;
}

/* What firewalld cannot show, its clients cannot have meant to remove. */
static void clear(struct call *call, const struct field *field, struct object *object)
{
	const struct object *old = call_keep_object(call, object_copy(object));
	const struct item *item;

	object_for_each(item, old, field->id) {
		json_t *shown = value_of(field, item, object->kind);

		if (shown)
			object_remove(object, item);
		json_decref(shown);
	}
}

static bool put(struct call *call, const struct field *field, struct object *object,
		const json_t *value)
{
	struct item *item = field_item(call, field, value);

	if (item && !object_has(object, item))
		object_add(object, item);
	item_release(item);
	return item;
}

bool field_set(struct call *call, const struct field *field, struct object *object, json_t *value)
{
	json_t *element;
	size_t i;

	if (json_equal(value, field_get(call, field, object)))
		return true;
	clear(call, field, object);
	if (!field->plural) {
		bool unsets = *field->signature == 'b' ?
				      json_is_false(value) :
				      !item_kinds[field->id].fallback && json_is_string(value) &&
					      !json_string_length(value);

		return unsets || put(call, field, object, value);
	}
	if (!json_is_array(value))
		return call_refuse(call, "INVALID_TYPE", "%s is a list", field->key);
	json_array_foreach(value, i, element)
		if (!put(call, field, object, element))
			return false;
	return true;
}

json_t *field_take(struct call *call)
{
	const char *signature = call->method->field->signature;
	json_t *parts;

	if (*signature != '(')
		return *signature == 'b' ? json_true() : call_take_value(call);
	parts = call_keep(call, json_array());
	while (*++signature != ')')
		json_array_append(parts, call_take_value(call));
	return parts;
}
