// SPDX-License-Identifier: GPL-2.0
#include "firewalld/xml/rules.h"

#include <netdb.h>

#include "base/text.h"
#include "firewalld/xml/report.h"
#include "model/address_syntax.h"
#include "model/protocol_syntax.h"
#include "model/rich.h"

#define ELEMENTS " service port source-port protocol icmp-block icmp-type "
#define SELF_ACTING " icmp-block masquerade forward-port tcp-mss-clamp "
#define ACTIONS " accept reject drop mark "
#define LOGS " log nflog audit "

/* firewalld takes a range from either end. */
static void order_range(char text[VALUE_TEXT_MAX])
{
	char *last = strdupa(text), *first = strsep(&last, "-");
	unsigned long high, low;

	if (last && read_number(first, UINT16_MAX, &high) && read_number(last, UINT16_MAX, &low) &&
	    high > low)
		snprintf(text, VALUE_TEXT_MAX, "%lu-%lu", low, high);
}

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
	order_range(text);
	return text;
}

const char *import_protocol(const char *name, char text[VALUE_TEXT_MAX])
{
	const struct protoent *known = getprotobyname(name);

	if (known && !parse_protocol(name, &(struct parsed){ 0 }))
		snprintf(text, VALUE_TEXT_MAX, "%d", known->p_proto);
	else
		snprintf(text, VALUE_TEXT_MAX, "%s", name);
	return text;
}

static size_t count_among(const struct element_node *rule, const char *names)
{
	const struct element_node *part;
	size_t count = 0;

	xml_for_each(part, rule)
		count += lists_word(names, part->name) + count_among(part, names);
	return count;
}

bool import_is_limit(const char *limit)
{
	char *unit = strndupa(limit, VALUE_TEXT_MAX), *count = strsep(&unit, "/");
	unsigned long number;

	return unit && lists_word(" s m h d second minute hour day ", unit) &&
	       read_number(count, UINT32_MAX, &number) && number > (*unit == 'd');
}

static const char *flaw_of_value(const char *name, const char *value, const char *family)
{
	struct parsed parsed = { 0 };

	if (streq(name, "family") && !lists_word(" ipv4 ipv6 ", value))
		return "its family is neither ipv4 nor ipv6";
	if (streq(name, "protocol") && !lists_word(" tcp udp sctp dccp ", value))
		return "its protocol is not tcp, udp, sctp or dccp";
	if (lists_word(" port to-port ", name) && strpbrk(value, ",:/"))
		return "its port is not one port or range";
	if (streq(name, "level") &&
	    !lists_word(" emerg alert crit error warning notice info debug ", value))
		return "there is no such log level";
	if (streq(name, "prefix") && (!*value || strlen(value) > LOG_PREFIX_MAX))
		return "its log prefix is empty or too long";
	if (streq(name, "type") && *value &&
	    (!family || !reject_type_named(value, streq(family, "ipv4") ? AF_INET : AF_INET6)))
		return "its reject type needs a family that has it";
	if (!streq(name, "address"))
		return NULL;
	if (!family)
		return "it needs a family";
	if (!parse_prefix(value, &parsed) ||
	    (parsed.value.prefix.family == AF_INET) != streq(family, "ipv4"))
		return "its address is not one of its family";
	return NULL;
}

static const char *flaw_of_limit(const struct element_node *limit,
				 const struct element_node *parent)
{
	const char *value = xml_attribute(limit, "value");

	if (!lists_word(ACTIONS LOGS, parent->name))
		return "its limit is not inside an action or a log";
	if (value && !import_is_limit(value))
		return "its limit is not a count per s, m, h or d, from 2/d up";
	return NULL;
}

static bool is_bad_clamp(const struct element_node *part)
{
	const char *value = xml_attribute(part, "value");
	unsigned long size;

	return streq(part->name, "tcp-mss-clamp") && value && *value &&
	       !lists_word(" pmtu None ", value) &&
	       (!read_number(value, UINT32_MAX, &size) || size < MSS_MIN);
}

static const char *flaw_of_part(const struct element_node *part, const char *family)
{
	const struct element_node *child;
	const char *flaw =
		is_bad_clamp(part) ? "its segment size is not pmtu or a number from 536 up" : NULL;

	for (char **pair = part->attributes; *pair && !flaw; pair += 2)
		flaw = flaw_of_value(pair[0], pair[1], family);
	xml_for_each(child, part) {
		if (!flaw && streq(child->name, "limit"))
			flaw = flaw_of_limit(child, part);
		flaw = flaw ? flaw : flaw_of_part(child, family);
	}
	return flaw;
}

/* Why firewalld skips the rule, with only a warning in its log; or NULL. */
static const char *flaw_of(const struct element_node *rule)
{
	const char *priority = xml_attribute(rule, "priority");
	const char *family = xml_attribute(rule, "family");
	size_t elements = count_among(rule, ELEMENTS SELF_ACTING);
	bool is_bare = !elements && (!priority || streq(priority, "0"));

	if (elements > 1 || count_among(rule, ACTIONS) > 1 || count_among(rule, " source ") > 1)
		return "it has two parts of one kind";
	if (!family && count_among(rule, " destination forward-port "))
		return "it needs a family";
	if (count_among(rule, SELF_ACTING) && count_among(rule, ACTIONS))
		return "it has an action beside a part that is one itself";
	if (count_among(rule, " audit ") && !count_among(rule, " accept reject drop "))
		return "it audits no accept, reject or drop";
	if (!count_among(rule, SELF_ACTING ACTIONS LOGS))
		return "it has no action";
	if (is_bare && !count_among(rule, ACTIONS))
		return "it only logs, and has neither a service or port nor a priority";
	if (is_bare && !count_among(rule, " source destination "))
		return "it matches nothing in particular, and has no priority";
	return flaw_of_part(rule, family);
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
		else if (streq(pair[0], "invert"))
			value = !strcasecmp(value, "yes") || !strcasecmp(value, "true") ? "yes" :
											  "";
		if (!*value || (streq(part->name, "tcp-mss-clamp") && streq(value, "None")))
			continue;
		/* A value cannot end its own quotes. */
		word = xasprintf(strchr(value, '"') ? "'%s'" : "\"%s\"", value);
		fprintf(text, " %s=%s", pair[0],
			strchr(value, '"') && strchr(value, '\'') ? "\"" : word);
		free(word);
	}
	xml_for_each(child, part)
		print_part(text, child);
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
		import_note(import, rule->line,
			    "firewalld ignores this rule, as %s; so does gwnat:%.300s", flaw, text);
	else
		import_item(import, object, ITEM_RULE, rule->line, "%s", text + 1);
	free(text);
}
