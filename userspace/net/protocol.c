// SPDX-License-Identifier: GPL-2.0
#include "net/protocol.h"

#include "base/util.h"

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

int protocol_number(const char *name)
{
	const struct protocol *named = protocol_named(name);

	return named ? named->number : -1;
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

const char *ports_text(const struct port_range *ports, char text[PORTS_TEXT_MAX])
{
	if (ports->first == ports->last)
		snprintf(text, PORTS_TEXT_MAX, "%hu", ports->first);
	else
		snprintf(text, PORTS_TEXT_MAX, "%hu-%hu", ports->first, ports->last);
	return text;
}
