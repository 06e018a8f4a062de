// SPDX-License-Identifier: GPL-2.0
/*
 * Parsers of protocols and ports. The names are built in, because a lookup
 * through NSS could wait for a network that the firewall has yet to let up.
 */
#include "model/value.h"

/* The first name of a number is the canonical one. "ipip" is left out: some mean 4, some 94. */
static const struct protocol {
	const char *name;
	uint8_t number;
	bool has_ports;
} protocols[] = {
	{ "icmp", 1, false },	    { "igmp", 2, false },
	{ "ggp", 3, false },	    { "ipencap", 4, false },
	{ "st", 5, false },	    { "tcp", 6, true },
	{ "egp", 8, false },	    { "igp", 9, false },
	{ "pup", 12, false },	    { "udp", 17, true },
	{ "hmp", 20, false },	    { "xns-idp", 22, false },
	{ "rdp", 27, false },	    { "iso-tp4", 29, false },
	{ "dccp", 33, true },	    { "xtp", 36, false },
	{ "ddp", 37, false },	    { "idpr-cmtp", 38, false },
	{ "ipv6", 41, false },	    { "ipv6-route", 43, false },
	{ "ipv6-frag", 44, false }, { "idrp", 45, false },
	{ "rsvp", 46, false },	    { "gre", 47, false },
	{ "esp", 50, false },	    { "ah", 51, false },
	{ "skip", 57, false },	    { "ipv6-icmp", 58, false },
	{ "icmpv6", 58, false },    { "ipv6-nonxt", 59, false },
	{ "ipv6-opts", 60, false }, { "rspf", 73, false },
	{ "vmtp", 81, false },	    { "eigrp", 88, false },
	{ "ospf", 89, false },	    { "ax.25", 93, false },
	{ "etherip", 97, false },   { "encap", 98, false },
	{ "pim", 103, false },	    { "ipcomp", 108, false },
	{ "vrrp", 112, false },	    { "l2tp", 115, false },
	{ "isis", 124, false },	    { "sctp", 132, true },
	{ "fc", 133, false },	    { "mobility-header", 135, false },
	{ "udplite", 136, false },  { "mpls-in-ip", 137, false },
	{ "manet", 138, false },    { "hip", 139, false },
	{ "shim6", 140, false },    { "wesp", 141, false },
	{ "rohc", 142, false },	    { "ethernet", 143, false },
};

static const struct protocol *protocol_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(protocols); i++)
		if (!strcasecmp(name, protocols[i].name))
			return &protocols[i];
	return NULL;
}

const char *protocol_name(uint8_t number)
{
	for (size_t i = 0; i < ARRAY_SIZE(protocols); i++)
		if (protocols[i].number == number)
			return protocols[i].name;
	return NULL;
}

const char *protocol_text(uint8_t number, char text[PROTOCOL_TEXT_MAX])
{
	snprintf(text, PROTOCOL_TEXT_MAX, "%hhu", number);
	return protocol_name(number) ? protocol_name(number) : text;
}

int well_known_port(const char *name)
{
	static const struct {
		const char *name;
		int port;
	} ports[] = { { "ftp-data", 20 }, { "ftp", 21 },    { "ssh", 22 },	   { "smtp", 25 },
		      { "domain", 53 },	  { "bootps", 67 }, { "bootpc", 68 },	   { "tftp", 69 },
		      { "http", 80 },	  { "pop3", 110 },  { "ntp", 123 },	   { "imap", 143 },
		      { "snmp", 161 },	  { "ldap", 389 },  { "https", 443 },	   { "smtps", 465 },
		      { "ldaps", 636 },	  { "imaps", 993 }, { "submission", 587 }, { "pop3s", 995 },
		      { "nfs", 2049 } };

	for (size_t i = 0; i < ARRAY_SIZE(ports); i++)
		if (streq(name, ports[i].name))
			return ports[i].port;
	return 0;
}

bool protocol_has_ports(uint8_t number)
{
	return protocol_name(number) && protocol_named(protocol_name(number))->has_ports;
}

bool parse_protocol(const char *input, struct parsed *out)
{
	const struct protocol *named = protocol_named(input);
	unsigned long number = named ? named->number : 0;

	if (!named && !read_number(input, UINT8_MAX, &number))
		return parse_refuse(out,
				    "a protocol is a name such as vrrp, or a number up to 255");
	out->value.number = (int)number;
	return parsed_as(out, "%s", protocol_text(number, (char[PROTOCOL_TEXT_MAX]){ 0 }));
}

bool read_ports(const char *range, const char *name, struct port_range *ports, struct parsed *out)
{
	const struct protocol *protocol = protocol_named(name);
	char copy[VALUE_TEXT_MAX], *last_text = copy, *first_text;
	unsigned long first, last;

	if (protocol_named(range))
		return parse_refuse(out, "the port comes first, as in 22/tcp");
	if (strchr(range, ':'))
		return parse_refuse(out, "a range has a hyphen, as in 6817-6819/tcp");
	if (!protocol || !protocol->has_ports)
		return parse_refuse(out, "a port's protocol is tcp, udp, sctp or dccp");

	snprintf(copy, sizeof(copy), "%s", range);
	first_text = strsep(&last_text, "-");
	if (!read_number(first_text, UINT16_MAX, &first) ||
	    !read_number(last_text ? last_text : first_text, UINT16_MAX, &last) || !last)
		return parse_refuse(out, "a port is a number from 1 to 65535");
	if (first > last)
		return parse_refuse(out, "a range starts with its lower port, as in %lu-%lu/%s",
				    last, first, protocol->name);
	*ports = (struct port_range){ protocol->number, first, last };
	return true;
}

const char *ports_text(const struct port_range *ports, char text[PORTS_TEXT_MAX])
{
	if (ports->first == ports->last)
		snprintf(text, PORTS_TEXT_MAX, "%hu", ports->first);
	else
		snprintf(text, PORTS_TEXT_MAX, "%hu-%hu", ports->first, ports->last);
	return text;
}

bool parse_ports(const char *input, struct parsed *out)
{
	char copy[VALUE_TEXT_MAX], *protocol = copy, *range, text[PORTS_TEXT_MAX];
	struct port_range *ports = &out->value.ports;

	snprintf(copy, sizeof(copy), "%s", input);
	range = strsep(&protocol, "/");
	if (!protocol)
		return parse_refuse(out, "name the protocol too, as in 22/tcp or 6817-6819/udp");
	return read_ports(range, protocol, ports, out) &&
	       parsed_as(out, "%s/%s", ports_text(ports, text), protocol_name(ports->protocol));
}
