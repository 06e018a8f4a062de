// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/rich.h"

#include <ctype.h>

#include "base/text.h"
#include "firewalld/dbus/resolve.h"
#include "firewalld/xml/rules.h"
#include "model/rich.h"

static void print_attribute(FILE *out, enum rich_attribute attribute, const char *value)
{
	const char *quote = attribute == ATTRIBUTE_SET ? "" : strchr(value, '"') ? "'" : "\"";

	fprintf(out, " %s=%s", rich_attribute_name(attribute), quote);
	for (; *value; value++) {
		/* Pasted values bring these along, and firewalld ignores them. */
		if (iscntrl((unsigned char)*value))
			continue;
		if (attribute == ATTRIBUTE_MAC)
			fputc(toupper((unsigned char)*value), out);
		else
			fputc(attribute == ATTRIBUTE_LEVEL ? tolower((unsigned char)*value) :
							     *value,
			      out);
		if (attribute == ATTRIBUTE_LIMIT && *value == '/' && value[1]) {
			fputc(tolower((unsigned char)value[1]), out);
			break;
		}
	}
	fputs(quote, out);
}

static json_t *print_rule(const struct rich_words *words)
{
	json_t *printed;
	size_t size;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	for (enum rich_part part = 0; part < RICH_PART_COUNT; part++) {
		const char *const *values = words->values[part];
		struct parsed invert = { 0 };

		if (!words->present[part])
			continue;
		if (values[ATTRIBUTE_INVERT])
			parse_switch(values[ATTRIBUTE_INVERT], &invert);
		fprintf(out, "%s%s%s", part ? " " : "", rich_part_name(part),
			invert.value.number ? " NOT" : "");
		for (enum rich_attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
			if (values[attribute] && attribute != ATTRIBUTE_INVERT &&
			    (attribute != ATTRIBUTE_PRIORITY || !streq(values[attribute], "0")))
				print_attribute(out, attribute, values[attribute]);
	}
	fclose(out);
	printed = json_string(text);
	free(text);
	return printed;
}

json_t *rich_to_value(const struct item *item, enum object_kind kind)
{
	const struct rich_rule *rule = item->value.detail;
	struct rich_words words = { 0 };

	rich_split(item->spelling, &words, &(struct parsed){ 0 });
	/* gwnat infers it, and clients that read the rule insist on it. */
	if (rule->family)
		words.values[RICH_RULE][ATTRIBUTE_FAMILY] =
			rule->family == AF_INET ? "ipv4" : "ipv6";
	return print_rule(&words);
}

/* firewalld has a code for a fault in each of these keywords and attributes. */
static const char *code_for(const struct rich_words *words, const char *culprit)
{
	static const char *const codes[][2] = {
		{ "priority", "INVALID_PRIORITY" },
		{ "destination", "INVALID_DESTINATION" },
		{ "address", "INVALID_ADDR" },
		{ "to-addr", "INVALID_ADDR" },
		{ "mac", "INVALID_MAC" },
		{ "ipset", "INVALID_IPSET" },
		{ "name", "INVALID_ICMPTYPE" },
		{ "limit value", "INVALID_LIMIT" },
		{ "prefix", "INVALID_LOG_PREFIX" },
		{ "level", "INVALID_LOG_LEVEL" },
		{ "set", "INVALID_MARK" },
		{ "group", "INVALID_NFLOG_GROUP" },
		{ "queue-size", "INVALID_NFLOG_QUEUE" },
		{ "to-port", "INVALID_PORT" },
	};

	if (!culprit)
		return "INVALID_RULE";
	if (streq(culprit, "port"))
		return words->values[RICH_PORT][ATTRIBUTE_PORT] ? "INVALID_PROTOCOL" :
								  "INVALID_PORT";
	if (streq(culprit, "value") && words->present[RICH_PROTOCOL])
		return "INVALID_PROTOCOL";
	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		if (streq(culprit, codes[i][0]))
			return codes[i][1];
	return "INVALID_RULE";
}

/* gwnatd looks no name up. */
static bool resolve_names(struct call *call, struct rich_words *words)
{
	const char **protocol = &words->values[RICH_PROTOCOL][ATTRIBUTE_VALUE];

	if (*protocol)
		*protocol = resolve_protocol(call, *protocol);
	for (enum rich_part part = 0; part < RICH_PART_COUNT; part++) {
		const char **values = words->values[part];

		for (const char **port = values; port < values + ATTRIBUTE_COUNT; port++)
			if (*port &&
			    (port == values + ATTRIBUTE_PORT || port == values + ATTRIBUTE_TO_PORT))
				*port = resolve_ports(call, *port, values[ATTRIBUTE_PROTOCOL]);
	}
	return !call->refusal;
}

/* gwnat would forgive what firewalld does not, and a rule that never worked would begin to. */
static bool check_case(struct call *call, const char *text)
{
	char storage[VALUE_TEXT_MAX + 1], *store = storage, *word;

	while (*(text += strspn(text, " \t\r\n\v\f")) && (word = take_quoted_word(&text, &store))) {
		bool is_level = !strncmp(word, "level=", strlen("level="));
		bool whole = is_level || !strncmp(word, "family=", strlen("family="));

		for (const char *c = word; *c && (whole || *c != '='); c++)
			if (isupper((unsigned char)*c) && !streq(word, "NOT"))
				return call_refuse(call,
						   is_level ? "INVALID_LOG_LEVEL" : "INVALID_RULE",
						   "write %s in lower case", word);
	}
	return true;
}

/* 1/d is left to check_change(), since a rule from gwctl can be listed with it. */
static bool check_limits(struct call *call, const struct rich_words *words)
{
	for (enum rich_part part = 0; part < RICH_PART_COUNT; part++) {
		const char *limit = words->values[part][ATTRIBUTE_LIMIT];

		if (limit && !streq(limit, "1/d") && !import_is_limit(limit))
			return call_refuse(call, "INVALID_LIMIT",
					   "%s: a limit is a count per s, m, h or d, as in 3/m",
					   limit);
	}
	return true;
}

const char *rich_to_text(struct call *call, const struct field *field, const json_t *value)
{
	const char *text = json_string_value(value);
	struct rich_words words = { 0 };
	struct parsed parsed = { 0 };

	if (strlen(text) >= VALUE_TEXT_MAX)
		return text;
	if (!rich_split(text, &words, &parsed))
		return call_refuse(call, code_for(&words, parsed.culprit), "%s", parsed.text);
	if (!check_case(call, text))
		return NULL;
	if (!words.values[RICH_RULE][ATTRIBUTE_FAMILY] &&
	    (words.values[RICH_SOURCE][ATTRIBUTE_ADDRESS] ||
	     words.values[RICH_DESTINATION][ATTRIBUTE_ADDRESS] || words.present[RICH_FORWARD_PORT]))
		return call_refuse(call, "MISSING_FAMILY",
				   "the rule needs family=ipv4 or family=ipv6");
	if (!check_limits(call, &words) || !resolve_names(call, &words))
		return NULL;
	text = call_keep_text(call, "%s", json_string_value(call_keep(call, print_rule(&words))));
	if (strlen(text) >= VALUE_TEXT_MAX)
		return text;
	if (!parse_rich_rule(text, &parsed))
		return call_refuse(call, code_for(&words, parsed.culprit), "%s", parsed.text);
	free(parsed.value.detail);
	return text;
}
