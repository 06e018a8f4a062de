// SPDX-License-Identifier: GPL-2.0
/* A rich rule's XML has the words of its text. */
#include <netdb.h>

#include "import/import.h"

#define ELEMENTS " service port source-port protocol icmp-block icmp-type "
#define SELF_ACTING " icmp-block masquerade forward-port tcp-mss-clamp "
#define ACTIONS " accept reject drop mark "

const char *import_ports(const char *ports, char text[VALUE_TEXT_MAX])
{
	const struct servent *known = getservbyname(ports, NULL);
	char *end = text;

	if (known) {
		snprintf(text, VALUE_TEXT_MAX, "%u", ntohs(known->s_port));
		return text;
	}
	for (; *ports && end < text + VALUE_TEXT_MAX - 1; ports++)
		if (*ports != ' ')
			*end++ = *ports;
	*end = '\0';
	return text;
}

const char *import_protocol(const char *name, char text[VALUE_TEXT_MAX])
{
	const struct protoent *known = getprotobyname(name);

	if (known)
		snprintf(text, VALUE_TEXT_MAX, "%d", known->p_proto);
	else
		snprintf(text, VALUE_TEXT_MAX, "%s", name);
	return text;
}

static size_t count_among(const struct element_node *rule, const char *names)
{
	const struct element_node *part;
	size_t count = 0;

	xml_for_each(part, rule) count += lists_word(names, part->name);
	return count;
}

static bool names_an_address(const struct element_node *rule)
{
	const struct element_node *part;

	xml_for_each(part, rule) if (xml_attribute(part, "address") ||
				     streq(part->name, "forward-port")) return true;
	return false;
}

/* Why firewalld skips the rule, with only a warning in its log; or NULL. */
static const char *flaw_of(const struct element_node *rule)
{
	const char *priority = xml_attribute(rule, "priority");
	size_t elements = count_among(rule, ELEMENTS SELF_ACTING);

	if (elements > 1 || count_among(rule, ACTIONS) > 1 || count_among(rule, " source ") > 1)
		return "it has two parts of one kind";
	if (!xml_attribute(rule, "family") && names_an_address(rule))
		return "it needs a family";
	if (!count_among(rule, SELF_ACTING ACTIONS " log nflog audit "))
		return "it has no action";
	if (!elements && !count_among(rule, " source destination ") &&
	    (!priority || streq(priority, "0")))
		return "it matches nothing in particular, and has no priority";
	return NULL;
}

static void print_part(FILE *text, const struct element_node *part)
{
	const struct element_node *child;

	fprintf(text, " %s", part->name);
	for (char **pair = part->attributes; *pair; pair += 2) {
		char plain[VALUE_TEXT_MAX], *word;
		const char *value = pair[1];

		if (lists_word(" port to-port ", pair[0]))
			value = import_ports(value, plain);
		else if (streq(part->name, "protocol"))
			value = import_protocol(value, plain);
		if (!*value || (streq(part->name, "tcp-mss-clamp") && streq(value, "None")))
			continue;
		/* A value cannot end its own quotes. */
		word = xasprintf(strchr(value, '"') ? "'%s'" : "\"%s\"", value);
		fprintf(text, " %s=%s", pair[0],
			strchr(value, '"') && strchr(value, '\'') ? "\"" : word);
		free(word);
	}
	xml_for_each(child, part) print_part(text, child);
}

void import_rich_rule(struct import *import, struct object *object, const struct element_node *rule)
{
	const char *flaw = flaw_of(rule);
	size_t length;
	char *text;
	FILE *out = must(open_memstream(&text, &length));

	print_part(out, rule);
	fclose(out);
	if (flaw)
		note(import, rule->line, "firewalld ignores this rule, as %s; so does gwnat:%.300s",
		     flaw, text);
	else
		import_item(import, object, ITEM_RULE, rule->line, "%s", text + 1);
	free(text);
}
