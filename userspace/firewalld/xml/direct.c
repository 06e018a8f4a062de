// SPDX-License-Identifier: GPL-2.0
#include "firewalld/xml/direct.h"

#include <unistd.h>

#include "firewalld/xml/files.h"
#include "firewalld/xml/report.h"
#include "model/direct.h"
#include "model/validate.h"

#define FIRST_PRIORITY "-2147483647"

static const char *attribute(const struct element_node *node, const char *name)
{
	return xml_attribute(node, name) ? xml_attribute(node, name) : "''";
}

/* iptables -t TABLE -A CHAIN ..., as a rule. -I puts it ahead of the others. */
static void read_passthrough(struct import *import, struct object *direct,
			     const struct element_node *node)
{
	char table[16] = "filter", chain[DIRECT_CHAIN_MAX + 2], verb = 0;
	const char *text = node->text;
	int used = 0;

	if (sscanf(text, "-t %15s %n", table, &used) == 1)
		text += used;
	if (sscanf(text, "-%c %29s %n", &verb, chain, &used) != 2 || !strchr("AIN", verb)) {
		import_leave_out(
			import, node->line,
			"gwnat translates a passthrough only if it is [-t TABLE] -A, -I or -N");
		return;
	}
	text += used + (verb == 'I' && !strncmp(text + used, "1 ", 2) ? 2 : 0);
	if (verb == 'N')
		import_item(import, direct, ITEM_DIRECT_CHAIN, node->line, "%s %s %s",
			    attribute(node, "ipv"), table, chain);
	else
		import_item(import, direct, ITEM_DIRECT_RULE, node->line, "%s %s %s %d %s",
			    attribute(node, "ipv"), table, chain,
			    verb == 'I' ? -1000000 - (int)node->line : 1000000, text);
}

static void read_entry(struct import *import, struct object *direct,
		       const struct element_node *node)
{
	const char *family = attribute(node, "ipv"), *table = attribute(node, "table");

	if (streq(node->name, "rule"))
		import_item(import, direct, ITEM_DIRECT_RULE, node->line, "%s %s %s %s %s", family,
			    table, attribute(node, "chain"), attribute(node, "priority"),
			    node->text);
	else if (streq(node->name, "chain"))
		import_item(import, direct, ITEM_DIRECT_CHAIN, node->line, "%s %s %s", family,
			    table, attribute(node, "chain"));
	else if (streq(node->name, "passthrough"))
		read_passthrough(import, direct, node);
	else
		import_leave_out(import, node->line,
				 "<%.60s> is no rule, chain or passthrough; remove it", node->name);
}

/* With that back end, established and loopback traffic never met the direct rules. */
static void keep_iptables_order(struct import *import, struct object *direct,
				const struct direct_rule *rule)
{
	const char *family = rule->chain.family == AF_INET ? "ipv4" : "ipv6";
	enum direct_hook hook = rule->chain.hook;

	if ((hook != DIRECT_INPUT && hook != DIRECT_FORWARD) || rule->action == DIRECT_ACCEPT ||
	    rule->action == DIRECT_CLAMP_MSS)
		return;
	import_item(import, direct, ITEM_DIRECT_RULE, 0,
		    "%s filter %s " FIRST_PRIORITY
		    " -m state --state RELATED,ESTABLISHED -j ACCEPT",
		    family, hook == DIRECT_INPUT ? "INPUT" : "FORWARD");
	if (hook == DIRECT_INPUT)
		import_item(import, direct, ITEM_DIRECT_RULE, 0,
			    "%s filter INPUT " FIRST_PRIORITY " -i lo -j ACCEPT", family);
}

static void check_rules(struct import *import, struct object *direct)
{
	struct object *read = object_copy(direct);
	const struct item *item;

	object_for_each(item, read, ITEM_DIRECT_RULE) {
		const struct direct_rule *rule = item->value.detail;
		struct error error = { 0 };

		if (direct_check_chains(direct, item, &error)) {
			import_leave_out(import, item->line, "%s", error.message);
			object_remove(direct, item);
		} else if (import->uses_iptables) {
			keep_iptables_order(import, direct, rule);
		} else if (rule->action == DIRECT_ACCEPT && rule->chain.hook <= DIRECT_OUTPUT) {
			import_note(
				import, item->line,
				"gwnat lets this through, whatever the zones say; firewalld's nftables "
				"back end did so only if they agreed");
		}
	}
	object_release(read);
}

void import_direct_rules(struct import *import)
{
	struct object *direct = object_new(OBJECT_DIRECT, "");
	char *path = xasprintf("%s/direct.xml", import->site);
	const struct element_node *node;
	struct element_node *root;

	import->file = path;
	root = access(path, F_OK) ? NULL : import_document(import, "direct");
	if (root) {
		xml_for_each(node, root)
			read_entry(import, direct, node);
		check_rules(import, direct);
		json_object_set_new(import->files, direct->title, json_string_nocheck(path));
	}
	model_put(import->model, direct);
	import->file = NULL;
	object_release(direct);
	xml_free(root);
	free(path);
}
