// SPDX-License-Identifier: GPL-2.0
#include "firewalld/xml/objects.h"

#include "base/text.h"
#include "firewalld/xml/files.h"
#include "firewalld/xml/report.h"
#include "firewalld/xml/rules.h"
#include "firewalld/xml/sets.h"

#define ZONE BIT(OBJECT_ZONE)
#define POLICY BIT(OBJECT_POLICY)
#define SERVICE BIT(OBJECT_SERVICE)
#define DESCRIPTION_MAX 120

static const char *const root_elements[OBJECT_KIND_COUNT] = {
	[OBJECT_ZONE] = "zone",
	[OBJECT_POLICY] = "policy",
	[OBJECT_SERVICE] = "service",
	[OBJECT_SET] = "ipset",
};

/* An element, and the object that it adds to. */
struct place {
	struct import *import;
	struct object *object;
	const struct element_node *node;
	enum item_id id;
};

static const char *value_of(const struct place *at, const char *attribute)
{
	const char *value = xml_attribute(at->node, attribute);

	return value ? value : "";
}

#define add(at, id, ...) import_item((at)->import, (at)->object, id, (at)->node->line, __VA_ARGS__)

static void read_name(const struct place *at)
{
	add(at, at->id, "%s", value_of(at, "name"));
}

bool import_skips_label(struct import *import, unsigned int line, const char *interface)
{
	bool is_label = strchr(interface, ':');

	if (is_label)
		import_note(
			import, line,
			"%.60s is an address label, which no packet arrives on, with firewalld either; "
			"it is left out",
			interface);
	return is_label;
}

static void read_interface(const struct place *at)
{
	if (!import_skips_label(at->import, at->node->line, value_of(at, "name")))
		read_name(at);
}

static void read_flag(const struct place *at)
{
	if (at->import->is_old && import_is_off(value_of(at, "enabled")))
		return;
	add(at, at->id, "%s", "");
}

static void read_description(const struct place *at)
{
	size_t length = strlen(at->node->text);

	if (at->import->for_bridge) {
		if (length && length < VALUE_TEXT_MAX)
			add(at, at->id, "%s", at->node->text);
	} else if (length && length <= DESCRIPTION_MAX &&
		   (streq(at->node->name, "description") ||
		    !object_has_any(at->object, ITEM_DESCRIPTION)))
		add(at, ITEM_DESCRIPTION, "%s", at->node->text);
}

static void read_port(const struct place *at)
{
	char text[VALUE_TEXT_MAX];

	if (at->object->kind == OBJECT_SERVICE && at->id == ITEM_PORT && !*value_of(at, "port"))
		add(at, ITEM_PROTOCOL, "%s", import_protocol(value_of(at, "protocol"), text));
	else if (streq(value_of(at, "port"), "0"))
		import_note(at->import, at->node->line,
			    "no connection uses port 0; it is left out");
	else
		add(at, at->id, "%s/%s", import_ports(value_of(at, "port"), text),
		    value_of(at, "protocol"));
}

static void read_protocol(const struct place *at)
{
	char text[VALUE_TEXT_MAX];

	add(at, ITEM_PROTOCOL, "%s", import_protocol(value_of(at, "value"), text));
}

static void read_forward_port(const struct place *at)
{
	const char *address = value_of(at, "to-addr");
	char ports[VALUE_TEXT_MAX], to_ports[VALUE_TEXT_MAX];

	add(at, ITEM_FORWARD_PORT, strchr(address, ':') ? "%s/%s:[%s]:%s" : "%s/%s:%s:%s",
	    import_ports(value_of(at, "port"), ports), value_of(at, "protocol"), address,
	    import_ports(value_of(at, "to-port"), to_ports));
}

static void read_source(const struct place *at)
{
	const char *set = value_of(at, "ipset"), *address = value_of(at, "address");

	if (xml_attribute(at->node, "invert") || !*set == !*address)
		import_note(
			at->import, at->node->line,
			"firewalld ignores a source that is inverted, or has not exactly one of address "
			"and ipset; so does gwnat");
	else
		add(at, ITEM_SOURCE, "%s%s", *set ? "set:" : "", *set ? set : address);
}

static void read_rule(const struct place *at)
{
	import_rich_rule(at->import, at->object, at->node);
}

static void read_include(const struct place *at)
{
	add(at, ITEM_INCLUDE, "%s", value_of(at, "service"));
}

static void read_destination(const struct place *at)
{
	for (char **pair = at->node->attributes; *pair; pair += 2)
		add(at, ITEM_DESTINATION, "%s", pair[1]);
}

/* Releases before 0.7 name the kernel's module. */
static void read_helper(const struct place *at)
{
	char *name = strdupa(value_of(at, "name"));

	if (!strncmp(name, "nf_conntrack_", strlen("nf_conntrack_")))
		name += strlen("nf_conntrack_");
	for (char *c = name; *c; c++)
		*c = (char)(*c == '_' ? '-' : *c);
	if (streq(name, "h323")) {
		add(at, ITEM_HELPER, "Q.931");
		add(at, ITEM_HELPER, "RAS");
	} else if (!streq(name, "proto-gre")) { /* a part of conntrack itself */
		add(at, ITEM_HELPER, "%s", name);
	}
}

static const struct reader {
	const char *element, *attributes;
	void (*read)(const struct place *at);
	unsigned int kinds;
	enum item_id id;
} readers[] = {
	{ "short", "", read_description, ZONE | POLICY | SERVICE, ITEM_SUMMARY },
	{ "description", "", read_description, ZONE | POLICY | SERVICE, ITEM_DESCRIPTION },
	{ "interface", " name ", read_interface, ZONE, ITEM_INTERFACE },
	{ "source", " address ipset family invert mac ", read_source, ZONE, 0 },
	{ "ingress-zone", " name ", read_name, POLICY, ITEM_FROM },
	{ "egress-zone", " name ", read_name, POLICY, ITEM_TO },
	{ "service", " name ", read_name, ZONE | POLICY, ITEM_SERVICE },
	{ "port", " port protocol ", read_port, ZONE | POLICY | SERVICE, ITEM_PORT },
	{ "source-port", " port protocol ", read_port, ZONE | POLICY | SERVICE, ITEM_SOURCE_PORT },
	{ "protocol", " value ", read_protocol, ZONE | POLICY | SERVICE, 0 },
	{ "icmp-block", " name ", read_name, ZONE | POLICY, ITEM_ICMP_BLOCK },
	{ "icmp-block-inversion", "", read_flag, ZONE, ITEM_ICMP_BLOCK_INVERSION },
	{ "masquerade", " enabled ", read_flag, ZONE | POLICY, ITEM_MASQUERADE },
	{ "forward", "", read_flag, ZONE, ITEM_FORWARD },
	{ "forward-port", " port protocol to-port to-addr ", read_forward_port, ZONE | POLICY, 0 },
	{ "rule", " family priority ", read_rule, ZONE | POLICY, 0 },
	{ "include", " service ", read_include, SERVICE, 0 },
	{ "destination", " ipv4 ipv6 ", read_destination, SERVICE, 0 },
	{ "helper", " name ", read_helper, SERVICE, 0 },
	{ "module", " name ", read_helper, SERVICE, 0 },
};

static bool knows_attributes(const struct place *at, const char *known)
{
	for (char **pair = at->node->attributes; *pair; pair += 2) {
		if (lists_word(known, *pair))
			continue;
		import_leave_out(at->import, at->node->line,
				 "<%s> takes no attribute \"%.60s\"; remove it", at->node->name,
				 *pair);
		return false;
	}
	return true;
}

/* Returns false if it is unknown, and so left out with all that it holds. */
static bool read_element(struct place *at)
{
	for (const struct reader *r = readers; r < readers + ARRAY_SIZE(readers); r++) {
		if (!streq(r->element, at->node->name) || !(r->kinds & BIT(at->object->kind)))
			continue;
		at->id = r->id;
		if (knows_attributes(at, r->attributes))
			r->read(at);
		return true;
	}
	if (at->object->kind != OBJECT_SERVICE &&
	    lists_word(" log nflog audit icmp-type tcp-mss-clamp ", at->node->name)) {
		import_note(at->import, at->node->line,
			    "firewalld ignores <%s> outside a rule; so does gwnat", at->node->name);
		return true;
	}
	import_leave_out(at->import, at->node->line, "a %s has no element <%.60s>; remove it",
			 root_elements[at->object->kind], at->node->name);
	return false;
}

static bool derails_firewalld(const struct object *object, const struct element_node *node)
{
	return object->kind != OBJECT_SERVICE &&
	       (lists_word(" accept reject drop mark destination limit ", node->name) ||
		(object->kind == OBJECT_POLICY && streq(node->name, "source")));
}

/* Outside a rule, firewalld takes elements as they come, however they nest. */
static void read_elements(struct import *import, struct object *object,
			  const struct element_node *parent, bool *skipping)
{
	const struct element_node *node;

	xml_for_each(node, parent) {
		if (*skipping) {
			*skipping = !streq(node->name, "rule");
		} else if (derails_firewalld(object, node)) {
			import_note(
				import, node->line,
				"firewalld ignores <%s> outside a rule, and all that follows up to the end "
				"of the next rule; so does gwnat",
				node->name);
			*skipping = true;
		} else if (!read_element(&(struct place){ import, object, node, 0 })) {
			continue;
		}
		if (!streq(node->name, "rule"))
			read_elements(import, object, node, skipping);
	}
}

static void read_policy_priority(const struct place *at)
{
	bool is_zero = streq(value_of(at, "priority"), "0");

	if (is_zero)
		import_note(
			at->import, at->node->line,
			"priority 0 is the zones' own; firewalld runs such a policy just after them, so it becomes 1");
	add(at, ITEM_PRIORITY, "%s", is_zero ? "1" : value_of(at, "priority"));
}

static void read_zone_priority(const struct place *at, enum item_id id)
{
	const char *value = value_of(at, item_kinds[id].name);

	if (at->object->kind == OBJECT_ZONE && *value && !streq(value, item_kinds[id].fallback))
		add(at, id, "%s", value);
}

static void read_root(const struct place *at)
{
	const char *target = value_of(at, "target");

	knows_attributes(
		at, " name version immutable target priority ingress-priority egress-priority ");
	if (!*target && at->object->kind == OBJECT_POLICY && at->import->for_bridge)
		import_leave_out(at->import, at->node->line,
				 "a policy needs a target; add target=\"CONTINUE\" for none");
	if (*target && !lists_word(" default CONTINUE {chain}_{zone} ", target))
		add(at, ITEM_TARGET, "%s", streq(target, "%%REJECT%%") ? "reject" : target);
	if (at->object->kind == OBJECT_POLICY && *value_of(at, "priority"))
		read_policy_priority(at);
	if (at->import->for_bridge && *value_of(at, "version"))
		add(at, ITEM_VERSION, "%s", value_of(at, "version"));
	read_zone_priority(at, ITEM_INGRESS_PRIORITY);
	read_zone_priority(at, ITEM_EGRESS_PRIORITY);
}

static bool is_disabled(const struct element_node *root)
{
	const struct element_node *node;

	xml_for_each(node, root)
		if (streq(node->name, "disable"))
			return true;
	return false;
}

bool import_object(struct import *import, struct object *object)
{
	struct element_node *root = import_document(import, root_elements[object->kind]);
	bool keep = root && !(object->kind == OBJECT_POLICY && is_disabled(root));

	if (root && !keep && strncmp(import->file, import->stock, strlen(import->stock)) != 0)
		import_note(import, root->line, "%s is disabled, so gwnat does without it",
			    object->title);
	if (keep && object->kind == OBJECT_SET) {
		keep = import_set(import, object, root);
	} else if (keep) {
		read_root(&(struct place){ import, object, root, 0 });
		read_elements(import, object, root, &(bool){ false });
	}
	xml_free(root);
	return keep;
}
