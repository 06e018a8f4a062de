// SPDX-License-Identifier: GPL-2.0
#include "model/helper.h"

#include <netinet/in.h>

const struct helper helpers[HELPER_COUNT] = {
	{ "amanda", "amanda", 0, IPPROTO_UDP, 10080 },
	{ "ftp", "ftp", 0, IPPROTO_TCP, 21 },
	{ "irc", "irc", AF_INET, IPPROTO_TCP, 194 },
	{ "netbios-ns", "netbios-ns", AF_INET, IPPROTO_UDP, 137 },
	{ "pptp", "pptp", AF_INET, IPPROTO_TCP, 1723 },
	{ "Q.931", "h323-tcp", 0, IPPROTO_TCP, 1720 },
	{ "RAS", "h323-udp", 0, IPPROTO_UDP, 1719 },
	{ "sane", "sane", 0, IPPROTO_TCP, 6566 },
	{ "sip", "sip-tcp", 0, IPPROTO_TCP, 5060 },
	{ "sip", "sip-udp", 0, IPPROTO_UDP, 5060 },
	{ "snmp", "snmp", AF_INET, IPPROTO_UDP, 161 },
	{ "tftp", "tftp", 0, IPPROTO_UDP, 69 },
};

bool parse_helper(const char *input, struct parsed *out)
{
	for (size_t i = 0; i < HELPER_COUNT; i++)
		if (!strcasecmp(input, helpers[i].name))
			return parsed_as(out, "%s", helpers[i].name);
	return parse_refuse(out, "a helper is amanda, ftp, irc, netbios-ns, pptp, Q.931, RAS, "
				 "sane, sip, snmp or tftp");
}
