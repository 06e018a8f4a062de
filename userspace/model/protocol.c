// SPDX-License-Identifier: GPL-2.0
/*
 * Parsers of protocols, ports and ICMP types. The names are built in, because a lookup
 * through NSS could wait for a network that the firewall has yet to let up.
 */
#include "model/value.h"

/* The first name of a number is the canonical one. */
static const struct protocol {
	const char *name;
	uint8_t number;
	bool has_ports;
} protocols[] = {
	{ "icmp", 1, false },	    { "igmp", 2, false },    { "ipencap", 4, false },
	{ "tcp", 6, true },	    { "egp", 8, false },     { "udp", 17, true },
	{ "dccp", 33, true },	    { "ipv6", 41, false },   { "rsvp", 46, false },
	{ "gre", 47, false },	    { "esp", 50, false },    { "ah", 51, false },
	{ "ipv6-icmp", 58, false }, { "icmpv6", 58, false }, { "eigrp", 88, false },
	{ "ospf", 89, false },	    { "pim", 103, false },   { "vrrp", 112, false },
	{ "l2tp", 115, false },	    { "sctp", 132, true },   { "udplite", 136, false },
};

static const struct icmp_type icmp_types[] = {
	{ "destination-unreachable", 3, 1 },
	{ "echo-reply", 0, 129 },
	{ "echo-request", 8, 128 },
	{ "neighbour-advertisement", -1, 136 },
	{ "neighbour-solicitation", -1, 135 },
	{ "packet-too-big", -1, 2 },
	{ "parameter-problem", 12, 4 },
	{ "redirect", 5, 137 },
	{ "router-advertisement", 9, 134 },
	{ "router-solicitation", 10, 133 },
	{ "time-exceeded", 11, 3 },
};

static const struct protocol *protocol_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(protocols); i++)
		if (!strcasecmp(name, protocols[i].name))
			return &protocols[i];
	return NULL;
}

bool parse_protocol(const char *input, struct parsed *out)
{
	const struct protocol *named = protocol_named(input);
	unsigned long number = named ? named->number : 0;

	if (!named && !read_number(input, UINT8_MAX, &number))
		return parse_refuse(out,
				    "a protocol is a name such as vrrp, or a number up to 255");
	out->value.number = (int)number;
	for (size_t i = 0; i < ARRAY_SIZE(protocols); i++)
		if (protocols[i].number == number)
			return parsed_as(out, "%s", protocols[i].name);
	return parsed_as(out, "%lu", number);
}

bool parse_ports(const char *input, struct parsed *out)
{
	char copy[VALUE_TEXT_MAX], *rest = copy, *range, *first_text;
	const struct protocol *protocol;
	unsigned long first, last;

	snprintf(copy, sizeof(copy), "%s", input);
	range = strsep(&rest, "/");
	if (!rest)
		return parse_refuse(out, "name the protocol too, as in 22/tcp or 6817-6819/udp");
	protocol = protocol_named(rest);
	if (protocol_named(range))
		return parse_refuse(out, "the port comes first, as in 22/tcp");
	if (strchr(range, ':'))
		return parse_refuse(out, "a range has a hyphen, as in 6817-6819/tcp");
	if (!protocol || !protocol->has_ports)
		return parse_refuse(out, "a port's protocol is tcp, udp, sctp or dccp");

	first_text = strsep(&range, "-");
	if (!read_number(first_text, UINT16_MAX, &first) ||
	    !read_number(range ? range : first_text, UINT16_MAX, &last) || !last)
		return parse_refuse(out, "a port is a number from 1 to 65535");
	if (first > last)
		return parse_refuse(out, "a range starts with its lower port, as in %lu-%lu/%s",
				    last, first, protocol->name);

	out->value.ports = (struct port_range){ protocol->number, first, last };
	if (first == last)
		return parsed_as(out, "%lu/%s", first, protocol->name);
	return parsed_as(out, "%lu-%lu/%s", first, last, protocol->name);
}

bool parse_icmpv6_type(const char *input, struct parsed *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(icmp_types); i++) {
		if (icmp_types[i].ipv6 >= 0 && !strcasecmp(input, icmp_types[i].name)) {
			out->value.icmp = &icmp_types[i];
			return parsed_as(out, "%s", icmp_types[i].name);
		}
	}
	return parse_refuse(out, "not an ICMPv6 type such as echo-request");
}
