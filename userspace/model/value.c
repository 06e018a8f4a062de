// SPDX-License-Identifier: GPL-2.0
/* Parsers of names, words and numbers. */
#include "model/value.h"

#include <ctype.h>
#include <jansson.h>

#define NODE_LIMIT_MAX 1000000

bool parse_result(struct parsed *out, bool valid, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(out->text, sizeof(out->text), format, arguments);
	va_end(arguments);
	return valid;
}

bool read_number(const char *text, unsigned long max, unsigned long *number)
{
	char *end;

	if (!isdigit((unsigned char)*text))
		return false;
	*number = strtoul(text, &end, 10);
	return !*end && *number <= max;
}

bool read_bits(const char *text, uint32_t *bits)
{
	bool hex = !strncasecmp(text, "0x", 2);
	unsigned long long number;
	char *end;

	if (!isdigit((unsigned char)*text))
		return false;
	number = strtoull(text, &end, hex ? 16 : 10);
	*bits = number;
	return !*end && number <= UINT32_MAX;
}

bool parse_word(const char *input, const char *const *words, size_t count, struct parsed *out)
{
	for (size_t i = 0; i < count; i++) {
		if (!strcasecmp(input, words[i])) {
			out->value.number = (int)i;
			return parsed_as(out, "%s", words[i]);
		}
	}
	return false;
}

bool parse_name(const char *input, struct parsed *out)
{
	if (!isalnum((unsigned char)*input) && *input != '_')
		return parse_refuse(out, "a name starts with a letter or a digit");
	if (strlen(input) > NAME_LENGTH_MAX)
		return parse_refuse(out, "a name has at most %d characters", NAME_LENGTH_MAX);
	for (const char *c = input; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("-_.", *c))
			return parse_refuse(out,
					    "a name has only letters, digits, '-', '_' and '.'");
	return parsed_as(out, "%s", input);
}

bool zone_name_is_symbolic(const char *name)
{
	return streq(name, ZONE_ANY) || streq(name, ZONE_HOST) || streq(name, ZONE_UPLINK);
}

bool parse_zone_name(const char *input, struct parsed *out)
{
	if (zone_name_is_symbolic(input))
		return parse_refuse(out, "policies reserve that name; choose another");
	return parse_name(input, out);
}

bool parse_description(const char *input, struct parsed *out)
{
	json_t *utf8 = json_string(input);

	if (!utf8)
		return parse_refuse(out, "text must be UTF-8");
	json_decref(utf8);
	for (const char *c = input; *c; c++)
		if (iscntrl((unsigned char)*c))
			return parse_refuse(out, "text is one line, with no control characters");
	return parsed_as(out, "%s", input);
}

bool parse_path(const char *input, struct parsed *out)
{
	if (*input != '/')
		return parse_refuse(out, "give the whole path, from /");
	if (strstr(input, " #") || strstr(input, "\t#"))
		return parse_refuse(out, "put the comment on a line of its own");
	return parse_description(input, out);
}

bool parse_switch(const char *input, struct parsed *out)
{
	static const char *const words[] = { "off", "on", "no", "yes", "false", "true", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(input, words[i])) {
			out->value.number = (int)(i % 2);
			return parsed_as(out, "%s", words[i % 2]);
		}
	}
	return parse_refuse(out, "say on or off (yes or no)");
}

bool parse_target(const char *input, struct parsed *out)
{
	static const char *const words[] = {
		[TARGET_DEFAULT] = "default",
		[TARGET_ACCEPT] = "accept",
		[TARGET_REJECT] = "reject",
		[TARGET_DROP] = "drop",
	};

	return parse_word(input, words, ARRAY_SIZE(words), out) ||
	       parse_refuse(out, "a target is default, accept, reject or drop");
}

bool parse_log_denied(const char *input, struct parsed *out)
{
	static const char *const words[] = {
		[DENIED_OFF] = "off",
		[DENIED_ALL] = "all",
		[DENIED_UNICAST] = "unicast",
		[DENIED_BROADCAST] = "broadcast",
		[DENIED_MULTICAST] = "multicast",
	};

	return parse_word(input, words, ARRAY_SIZE(words), out) ||
	       parse_refuse(out, "say off, all, unicast, broadcast or multicast");
}

bool parse_node_limit(const char *input, struct parsed *out)
{
	unsigned long limit = 0;

	if (strcasecmp(input, "none") != 0 &&
	    (!read_number(input, NODE_LIMIT_MAX, &limit) || !limit))
		return parse_refuse(out, "a limit is 1 to %d connections, or none", NODE_LIMIT_MAX);
	out->value.number = (int)limit;
	return limit ? parsed_as(out, "%lu", limit) : parsed_as(out, "none");
}

bool parse_mark_mask(const char *input, struct parsed *out)
{
	uint32_t bits;

	if (!read_bits(input, &bits) || !bits)
		return parse_refuse(out,
				    "a mask has 32 bits, and at least one is set, as in 0x100");
	out->value.number = (int)bits;
	return parsed_as(out, "0x%x", bits);
}

bool parse_uplink_mark(const char *input, struct parsed *out)
{
	uint32_t bits;

	if (!read_bits(input, &bits) || !bits || bits / (bits & -bits) != 0xf)
		return parse_refuse(out, "this mask is four bits side by side, as in 0xf00");
	return parse_mark_mask(input, out);
}

bool parse_family(const char *input, struct parsed *out)
{
	bool ipv4 = !strcasecmp(input, "ipv4");

	if (!ipv4 && strcasecmp(input, "ipv6") != 0)
		return parse_refuse(out, "a family is ipv4 or ipv6");
	out->value.number = ipv4 ? AF_INET : AF_INET6;
	return parsed_as(out, ipv4 ? "ipv4" : "ipv6");
}

bool parse_priority(const char *input, struct parsed *out)
{
	bool negative = *input == '-';
	unsigned long size;

	if (!read_number(input + negative, 32767 + negative, &size) || !size)
		return parse_refuse(out, "a priority is -32768 to -1 (before a zone's own rules) "
					 "or 1 to 32767 (after them)");
	out->value.number = negative ? -(int)size : (int)size;
	return parsed_as(out, "%d", out->value.number);
}

bool parse_zone_priority(const char *input, struct parsed *out)
{
	return streq(input, "0") ? parsed_as(out, "0") :
				   parse_priority(input, out) ||
					   parse_refuse(out, "a priority is -32768 to 32767");
}

bool parse_allow_list(const char *input, struct parsed *out)
{
	if (!strcasecmp(input, "auto")) {
		out->value.number = ALLOW_LIST_AUTO;
		return parsed_as(out, "auto");
	}
	if (!parse_switch(input, out))
		return parse_refuse(out, "say yes, no or auto");
	return parsed_as(out, "%s", out->value.number ? "yes" : "no");
}
