// SPDX-License-Identifier: GPL-2.0
#include "model/address_syntax.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <net/if.h>

#include "net/host_list.h"

#define SET_MARKER "set:"

bool parse_interface(const char *input, struct parsed *out)
{
	size_t length = strlen(input);
	bool wildcard = length && strchr("+*", input[length - 1]);

	if (!length || length >= IFNAMSIZ)
		return parse_refuse(out, "an interface name has 1 to %d characters", IFNAMSIZ - 1);
	length -= wildcard;
	for (size_t i = 0; i < length; i++) {
		if (input[i] == ':')
			return parse_refuse(out, "that is an address label; name the interface "
						 "before the colon");
		if (!isgraph((unsigned char)input[i]))
			return parse_refuse(out, "an interface name has only ASCII letters, digits "
						 "and punctuation");
		if (strchr("/\"\\*+,#;", input[i]))
			return parse_refuse(out, "an interface name cannot contain '%c'", input[i]);
	}
	return parsed_as(out, "%.*s%s", (int)length, input, wildcard ? "+" : "");
}

static bool read_netmask(const char *text, unsigned long *length)
{
	struct in_addr mask;
	uint32_t hosts;

	if (inet_pton(AF_INET, text, &mask) != 1)
		return false;
	hosts = ~ntohl(mask.s_addr);
	*length = 32 - __builtin_popcount(hosts);
	return !(hosts & (hosts + 1));
}

bool parse_prefix(const char *input, struct parsed *out)
{
	struct prefix *prefix = &out->value.prefix;
	const char *slash = strchrnul(input, '/');
	bool bracketed = *input == '[' && slash[-1] == ']';
	char address[INET6_ADDRSTRLEN + 1];
	unsigned long bits, length;

	snprintf(address, sizeof(address), "%.*s", (int)(slash - input) - 2 * bracketed,
		 input + bracketed);
	prefix->family = bracketed || strchr(address, ':') ? AF_INET6 : AF_INET;
	if (inet_pton(prefix->family, address, prefix->address) != 1)
		return parse_refuse(out, "not an address or a prefix such as 10.141.0.0/16");

	length = bits = prefix->family == AF_INET ? 32 : 128;
	if (*slash && prefix->family == AF_INET && strchr(slash, '.')) {
		if (!read_netmask(slash + 1, &length))
			return parse_refuse(out, "not a netmask; give a length such as /16");
	} else if (*slash && !read_number(slash + 1, bits, &length)) {
		return parse_refuse(out, "a prefix length is at most %lu", bits);
	}
	prefix->length = bits;
	*prefix = prefix_shortened(*prefix, length);
	prefix_text(prefix, out->text);
	return true;
}

bool parse_address(const char *input, struct parsed *out)
{
	return (!strchr(input, '/') && parse_prefix(input, out)) ||
	       parse_refuse(out, "not an address such as 10.141.0.1");
}

static bool looks_like_mac(const char *text)
{
	if (strlen(text) != 17)
		return false;
	for (size_t i = 0; i < 17; i++)
		if (i % 3 == 2 ? !strchr(":-", text[i]) : !isxdigit((unsigned char)text[i]))
			return false;
	return true;
}

const char *source_set_name(const char *text)
{
	return strncasecmp(text, SET_MARKER, strlen(SET_MARKER)) ? NULL : text + strlen(SET_MARKER);
}

bool parse_nodes(const char *input, struct parsed *out)
{
	const char *fault;

	if (!looks_like_host_list(input))
		return parse_prefix(input, out);
	fault = host_list_expand(input, NULL, NULL);
	if (fault)
		return parse_refuse(out, "%s", fault);
	out->value.prefix.family = FAMILY_HOST_LIST;
	for (char *text = out->text; *input; input++)
		if (*input != ' ')
			*text++ = (char)tolower((unsigned char)*input);
	return true;
}

bool parse_senders(const char *input, struct parsed *out)
{
	const char *set = source_set_name(input);

	if (set)
		return parse_name(set, out) && parsed_as(out, SET_MARKER "%s", set);
	return parse_nodes(input, out);
}

bool parse_destinations(const char *input, struct parsed *out)
{
	if (looks_like_host_list(input))
		return parse_refuse(out, "put a name in a set, with gwctl set add SET --name, "
					 "and give set:SET here");
	return parse_senders(input, out);
}

bool parse_source(const char *input, struct parsed *out)
{
	return looks_like_mac(input) ? parse_mac(input, out) : parse_senders(input, out);
}

bool parse_mac(const char *input, struct parsed *out)
{
	uint8_t *mac = out->value.prefix.address;

	if (!looks_like_mac(input))
		return parse_refuse(out, "not a MAC address such as 02:00:5e:10:00:01");
	out->value.prefix.family = AF_PACKET;
	out->value.prefix.length = 48;
	for (size_t i = 0; i < 6; i++)
		mac[i] = strtoul(input + 3 * i, NULL, 16);
	return parsed_as(out, "%02x:%02x:%02x:%02x:%02x:%02x", mac[0], mac[1], mac[2], mac[3],
			 mac[4], mac[5]);
}
