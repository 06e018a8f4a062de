// SPDX-License-Identifier: GPL-2.0
#include "firewalld/xml/sets.h"

#include <arpa/inet.h>

#include "base/text.h"
#include "firewalld/xml/report.h"
#include "model/address_syntax.h"

/* As the fewest prefixes. Returns false if it is no range of IPv4 addresses. */
static bool add_range(struct import *import, struct object *set, const struct element_node *entry)
{
	char text[2 * INET_ADDRSTRLEN], *rest = text;
	struct in_addr from, to;
	uint64_t first, last;

	snprintf(text, sizeof(text), "%s", entry->text);
	if (inet_pton(AF_INET, strsep(&rest, "-"), &from) != 1 || !rest ||
	    inet_pton(AF_INET, rest, &to) != 1 || ntohl(from.s_addr) > ntohl(to.s_addr))
		return false;
	for (first = ntohl(from.s_addr), last = ntohl(to.s_addr); first <= last;) {
		int bits = 0;

		while (!(first >> bits & 1) && first + (2ULL << bits) - 1 <= last)
			bits++;
		import_item(import, set, ITEM_ENTRY, entry->line, "%s/%d",
			    inet_ntoa((struct in_addr){ htonl(first) }), 32 - bits);
		first += 1ULL << bits;
	}
	return true;
}

/* Why firewalld skips the entry, with only a warning in its log; or NULL. */
static const char *flaw_of(const struct element_node *entry, int family, bool of_networks)
{
	struct parsed parsed = { 0 };
	const struct prefix *prefix = &parsed.value.prefix;
	char first[VALUE_TEXT_MAX];

	snprintf(first, sizeof(first), "%.*s", (int)strcspn(entry->text, "-"), entry->text);
	if (!parse_prefix(first, &parsed) || prefix->family != family)
		return "it is no address of the set's family";
	if (entry->padded)
		return "it has white space around it";
	if (of_networks && streq(strchrnul(first, '/'), "/0"))
		return "a hash:net cannot hold /0";
	if (!of_networks && family == AF_INET6 && strchr(first, '/'))
		return "a hash:ip holds no IPv6 networks";
	return NULL;
}

static void read_entry(struct import *import, struct object *set, const struct element_node *entry,
		       bool of_networks)
{
	const char *flaw = flaw_of(entry, object_number(set, ITEM_FAMILY), of_networks);

	if (flaw)
		import_note(import, entry->line,
			    "firewalld ignores the entry \"%.100s\", as %s; so does gwnat",
			    entry->text, flaw);
	else if (!add_range(import, set, entry))
		import_item(import, set, ITEM_ENTRY, entry->line, "%s", entry->text);
}

static const char *option_of(const struct element_node *root, const char *name)
{
	const struct element_node *node;

	xml_for_each(node, root)
		if (streq(node->name, "option") && xml_attribute(node, "name") &&
		    streq(xml_attribute(node, "name"), name) && xml_attribute(node, "value"))
			return xml_attribute(node, "value");
	return "";
}

bool import_set(struct import *import, struct object *set, const struct element_node *root)
{
	const char *type = xml_attribute(root, "type");
	bool timed = strtoul(option_of(root, "timeout"), NULL, 10);
	const struct element_node *node;

	if (!type || !lists_word(" hash:ip hash:net ", type)) {
		/* Whatever uses it is refused in its turn. */
		(import->for_bridge ? import_leave_out : import_note)(
			import, root->line,
			"%s is left out: gwnat's sets hold addresses, as hash:ip and hash:net do, but "
			"this is %.60s",
			set->title, type ? type : "of no type");
		return false;
	}
	import_item(import, set, ITEM_FAMILY, root->line, "%s",
		    streq(option_of(root, "family"), "inet6") ? "ipv6" : "ipv4");
	if (timed) {
		import_item(import, set, ITEM_IPSET_TYPE, root->line, "%s timeout=%lu", type,
			    strtoul(option_of(root, "timeout"), NULL, 10));
		import_note(
			import, root->line,
			"%s has a timeout, so it starts empty; entries added with gwctl stay, unless "
			"they are given --timeout",
			set->title);
	} else if (streq(type, "hash:ip") || import->for_bridge) {
		import_item(import, set, ITEM_IPSET_TYPE, root->line, "%s", type);
	}
	xml_for_each(node, root) {
		if (!lists_word(" short description option entry ", node->name))
			import_leave_out(import, node->line,
					 "an ipset has no element <%.60s>; remove it", node->name);
		else if (streq(node->name, "entry") && !timed)
			read_entry(import, set, node, streq(type, "hash:net"));
	}
	return true;
}
