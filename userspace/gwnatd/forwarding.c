// SPDX-License-Identifier: GPL-2.0
/* Lets traffic through once the rules are in place, and none of it with a private source. */
#include "gwnatd/daemon.h"
#include "netlink/conntrack.h"
#include "netlink/route.h"
#include "ruleset/evaluate.h"

#include <linux/netfilter.h>

#define IP_FORWARD "/proc/sys/net/ipv4/ip_forward"

bool forwarding_is_on(void)
{
	FILE *file = fopen(IP_FORWARD, "re");
	bool on = file && fgetc(file) != '0';

	if (file)
		fclose(file);
	return on;
}

static void switch_on(void)
{
	FILE *file = fopen(IP_FORWARD, "we");

	if (file)
		fputs("1\n", file);
	if (!file || fclose(file))
		log_error("cannot switch forwarding on: %m; set net.ipv4.ip_forward to 1");
	else
		log_info("switched IPv4 forwarding on");
}

/* False for this host's own addresses: its own connections leak nothing, and must live. */
static bool locate(struct daemon *daemon, struct packet *packet, enum field address,
		   enum field interface)
{
	struct route_answer route;

	if (route_lookup(&daemon->rtnl, AF_INET, packet->fields[address], &route) || !route.unicast)
		return false;
	packet_set_interface(packet, interface, route.interface);
	return true;
}

static bool escapes_translation(const struct nf_conntrack *ct, void *context)
{
	/* The reply's source is where packets really go, after any port forward. */
	uint32_t source = nfct_get_attr_u32(ct, ATTR_ORIG_IPV4_SRC);
	uint32_t destination = nfct_get_attr_u32(ct, ATTR_REPL_IPV4_SRC);
	uint16_t source_port = nfct_get_attr_u16(ct, ATTR_ORIG_PORT_SRC);
	uint16_t destination_port = nfct_get_attr_u16(ct, ATTR_REPL_PORT_SRC);
	uint32_t status = nfct_get_attr_u32(ct, ATTR_STATUS);
	struct daemon *daemon = context;
	struct packet packet = { 0 };

	if (status & IPS_SRC_NAT)
		return false;
	packet.fields[FIELD_NFPROTO][0] = NFPROTO_IPV4;
	packet.fields[FIELD_L4PROTO][0] = nfct_get_attr_u8(ct, ATTR_L4PROTO);
	packet_set(&packet, FIELD_IP_SADDR, &source);
	packet_set(&packet, FIELD_IP_DADDR, &destination);
	packet_set(&packet, FIELD_SPORT, &source_port);
	packet_set(&packet, FIELD_DPORT, &destination_port);
	packet_set(&packet, FIELD_CT_STATUS, &status);
	return locate(daemon, &packet, FIELD_IP_DADDR, FIELD_OIFNAME) &&
	       locate(daemon, &packet, FIELD_IP_SADDR, FIELD_IIFNAME) &&
	       ruleset_evaluate(daemon->installed, CHAIN_SNAT, &packet) == OUTCOME_TRANSLATE;
}

/* NAT decides at a connection's first packet, so one that began earlier must begin again. */
static void delete_untranslated(struct daemon *daemon)
{
	const struct chain *snat = dict_get(&daemon->installed->chains, CHAIN_SNAT);
	int deleted = snat->count ? conntrack_delete_if(AF_INET, escapes_translation, daemon) : 0;

	if (deleted < 0)
		log_warning("cannot look for untranslated connections: %s; see conntrack -L",
			    strerror(-deleted));
	else if (deleted)
		log_info("deleted %d untranslated connections that are now masqueraded", deleted);
}

void forwarding_start(struct daemon *daemon, const struct model *before, const struct model *after)
{
	if (!before || model_may_masquerade_more(before, after))
		delete_untranslated(daemon);
	if (model_forwards(after, AF_INET) && !forwarding_is_on())
		switch_on();
}
