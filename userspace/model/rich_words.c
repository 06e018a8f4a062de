// SPDX-License-Identifier: GPL-2.0
/* The syntax of a rich rule: which keywords and attributes may stand where. */
#include "model/rich_words.h"

#include "base/text.h"

#define A(name) BIT(ATTRIBUTE_##name)
#define LIMITED (A(LIMIT) | A(BURST))

/* A rule has at most one keyword of each group. */
enum group {
	ALONE,
	ELEMENT,
	LOGGING,
	ACTION
};

static const struct {
	const char *name;
	enum group group;
	unsigned int required, optional;
} parts[RICH_PART_COUNT] = {
	[RICH_RULE] = { "rule", ALONE, 0, A(PRIORITY) | A(FAMILY) },
	[RICH_SOURCE] = { "source", ALONE, 0, A(ADDRESS) | A(MAC) | A(IPSET) | A(INVERT) },
	[RICH_DESTINATION] = { "destination", ALONE, 0, A(ADDRESS) | A(IPSET) | A(INVERT) },
	[RICH_SERVICE] = { "service", ELEMENT, A(NAME), 0 },
	[RICH_PORT] = { "port", ELEMENT, A(PORT) | A(PROTOCOL), 0 },
	[RICH_SOURCE_PORT] = { "source-port", ELEMENT, A(PORT) | A(PROTOCOL), 0 },
	[RICH_PROTOCOL] = { "protocol", ELEMENT, A(VALUE), 0 },
	[RICH_ICMP_BLOCK] = { "icmp-block", ELEMENT, A(NAME), 0 },
	[RICH_ICMP_TYPE] = { "icmp-type", ELEMENT, A(NAME), 0 },
	[RICH_MASQUERADE] = { "masquerade", ELEMENT, 0, 0 },
	[RICH_FORWARD_PORT] = { "forward-port", ELEMENT, A(PORT) | A(PROTOCOL),
				A(TO_PORT) | A(TO_ADDR) },
	[RICH_MSS_CLAMP] = { "tcp-mss-clamp", ELEMENT, 0, A(VALUE) },
	[RICH_LOG] = { "log", LOGGING, 0, A(PREFIX) | A(LEVEL) | LIMITED },
	[RICH_NFLOG] = { "nflog", LOGGING, 0, A(GROUP) | A(PREFIX) | A(QUEUE_SIZE) | LIMITED },
	[RICH_AUDIT] = { "audit", ALONE, 0, LIMITED },
	[RICH_ACCEPT] = { "accept", ACTION, 0, LIMITED },
	[RICH_REJECT] = { "reject", ACTION, 0, A(TYPE) | LIMITED },
	[RICH_DROP] = { "drop", ACTION, 0, LIMITED },
	[RICH_MARK] = { "mark", ACTION, A(SET), LIMITED },
};

static const char *const attribute_names[ATTRIBUTE_COUNT] = {
	[ATTRIBUTE_PRIORITY] = "priority", [ATTRIBUTE_FAMILY] = "family",
	[ATTRIBUTE_ADDRESS] = "address",   [ATTRIBUTE_MAC] = "mac",
	[ATTRIBUTE_IPSET] = "ipset",	   [ATTRIBUTE_INVERT] = "invert",
	[ATTRIBUTE_NAME] = "name",	   [ATTRIBUTE_VALUE] = "value",
	[ATTRIBUTE_PORT] = "port",	   [ATTRIBUTE_PROTOCOL] = "protocol",
	[ATTRIBUTE_TO_PORT] = "to-port",   [ATTRIBUTE_TO_ADDR] = "to-addr",
	[ATTRIBUTE_GROUP] = "group",	   [ATTRIBUTE_PREFIX] = "prefix",
	[ATTRIBUTE_LEVEL] = "level",	   [ATTRIBUTE_QUEUE_SIZE] = "queue-size",
	[ATTRIBUTE_TYPE] = "type",	   [ATTRIBUTE_SET] = "set",
	[ATTRIBUTE_LIMIT] = "limit value", [ATTRIBUTE_BURST] = "burst",
};

struct splitter {
	const char *input;
	char *store;
	struct rich_words *words;
	struct parsed *out;
	enum rich_part part; /* the last keyword */
	bool in_limit;
	const char *early_limit; /* one that came before the log or action that it is for */
};

const char *rich_part_name(enum rich_part part)
{
	return parts[part].name;
}

const char *rich_attribute_name(enum rich_attribute attribute)
{
	return attribute_names[attribute];
}

static bool takes_limit(enum rich_part part)
{
	return parts[part].optional & A(LIMIT);
}

static bool refuse_stray_limit(const struct splitter *s)
{
	return parse_refuse(s->out, "a limit follows the log or action that it is for");
}

static bool add_attribute(struct splitter *s, const char *name, const char *value)
{
	if (s->in_limit && !strcasecmp(name, "value")) {
		if (!takes_limit(s->part) && !s->early_limit && *value)
			return (s->early_limit = value);
		name = attribute_names[ATTRIBUTE_LIMIT];
	}
	for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
		enum rich_part part =
			parts[RICH_RULE].optional & BIT(attribute) ? RICH_RULE : s->part;

		if (strcasecmp(name, attribute_names[attribute]) != 0 ||
		    !((parts[part].required | parts[part].optional) & BIT(attribute)))
			continue;
		if (s->words->values[part][attribute])
			return parse_refuse(s->out, "%s has %s twice", parts[part].name, name);
		if (!*value)
			return parse_refuse(s->out,
					    "%s= lacks its value; write no space around =", name);
		s->words->values[part][attribute] = value;
		return true;
	}
	return parse_refuse(s->out, "%s takes no \"%.100s=\" (see man gwnat.conf)",
			    parts[s->part].name, name);
}

static bool add_part(struct splitter *s, enum rich_part part)
{
	for (enum rich_part other = 0; other < RICH_PART_COUNT; other++)
		if (s->words->present[other] &&
		    (other == part ||
		     (parts[part].group && parts[other].group == parts[part].group)))
			return parse_refuse(s->out,
					    "one rule cannot have %s and then %s; write two rules",
					    parts[other].name, parts[part].name);
	if (s->early_limit && !takes_limit(part))
		return refuse_stray_limit(s);
	s->words->present[part] = true;
	s->words->values[part][ATTRIBUTE_LIMIT] = s->early_limit;
	s->early_limit = NULL;
	s->part = part;
	s->in_limit = false;
	return true;
}

static bool add_word(struct splitter *s, char *word)
{
	char *value = strchr(word, '=');

	if (!s->words->present[RICH_RULE] && strcasecmp(word, "rule") != 0)
		return parse_refuse(s->out,
				    "it starts with \"rule\", as in: rule service name=ssh accept");
	if (value) {
		*value++ = '\0';
		return add_attribute(s, word, value);
	}
	if (!strcasecmp(word, "not") && (parts[s->part].optional & A(INVERT)))
		return add_attribute(s, "invert", "yes");
	if (!strcasecmp(word, "limit") && !s->in_limit)
		return s->in_limit = true;
	for (int part = 0; part < RICH_PART_COUNT; part++)
		if (!strcasecmp(word, parts[part].name))
			return add_part(s, part);
	for (int part = 0; part < RICH_PART_COUNT; part++)
		if (one_slip_apart(word, parts[part].name))
			return parse_refuse(s->out, "no keyword \"%s\" (did you mean \"%s\"?)",
					    word, parts[part].name);
	return parse_refuse(s->out, "\"%.100s\" cannot follow %s (see man gwnat.conf)", word,
			    parts[s->part].name);
}

static bool check_complete(const struct splitter *s)
{
	const char *const *values = s->words->values[s->part];
	unsigned int required = parts[s->part].required;

	if ((s->in_limit && !s->early_limit) || values[ATTRIBUTE_BURST])
		required |= A(LIMIT);
	for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
		if ((required & BIT(attribute)) && !values[attribute]) {
			s->out->culprit = parts[s->part].name;
			return parse_refuse(s->out, "%s needs %s=", parts[s->part].name,
					    attribute_names[attribute]);
		}
	}
	return true;
}

bool rich_split(const char *input, struct rich_words *words, struct parsed *out)
{
	struct splitter s = { .input = input, .store = words->storage, .words = words, .out = out };

	for (;;) {
		struct splitter before = s;
		char *word;

		s.input += strspn(s.input, " \t\r\n\v\f");
		if (!*s.input || *s.input == '#')
			return s.early_limit ? refuse_stray_limit(&s) : check_complete(&s);
		word = take_quoted_word(&s.input, &s.store);
		if (!word)
			return parse_refuse(out, "a quote is not closed");
		if (!add_word(&s, word) || (s.part != before.part && !check_complete(&before)))
			return false;
	}
}
