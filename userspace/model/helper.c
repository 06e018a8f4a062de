// SPDX-License-Identifier: GPL-2.0
#include "model/helper.h"

#include <netinet/in.h>

const struct helper helpers[HELPER_COUNT] = {
	{ "amanda", "amanda", 0, IPPROTO_UDP, 10080, "nat-amanda" },
	{ "ftp", "ftp", 0, IPPROTO_TCP, 21, "nat-ftp" },
	{ "irc", "irc", AF_INET, IPPROTO_TCP, 194, "nat-irc" },
	{ "netbios-ns", "netbios-ns", AF_INET, IPPROTO_UDP, 137, NULL },
	{ "pptp", "pptp", AF_INET, IPPROTO_TCP, 1723, "nat-pptp" },
	{ "Q.931", "h323-tcp", 0, IPPROTO_TCP, 1720, "nat-h323" },
	{ "RAS", "h323-udp", 0, IPPROTO_UDP, 1719, "nat-h323" },
	{ "sane", "sane", 0, IPPROTO_TCP, 6566, NULL },
	{ "sip", "sip-tcp", 0, IPPROTO_TCP, 5060, "nat-sip" },
	{ "sip", "sip-udp", 0, IPPROTO_UDP, 5060, "nat-sip" },
	{ "snmp", "snmp", AF_INET, IPPROTO_UDP, 161, "nat-snmp" },
	{ "tftp", "tftp", 0, IPPROTO_UDP, 69, "nat-tftp" },
};

bool parse_helper(const char *input, struct parsed *out)
{
	for (size_t i = 0; i < HELPER_COUNT; i++)
		if (!strcasecmp(input, helpers[i].name))
			return parsed_as(out, "%s", helpers[i].name);
	return parse_refuse(out, "a helper is amanda, ftp, irc, netbios-ns, pptp, Q.931, RAS, "
				 "sane, sip, snmp or tftp");
}

bool parse_helper_module(const char *input, struct parsed *out)
{
	static const char prefix[] = "nf_conntrack_";

	return parse_helper(input + (starts_with(input, prefix) ? strlen(prefix) : 0), out);
}
