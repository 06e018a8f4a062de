// SPDX-License-Identifier: GPL-2.0
/* Lets traffic through once the rules are in place, and none of it with a private source. */
#include "gwnatd/host.h"
#include "netlink/conntrack.h"
#include "ruleset/evaluate.h"

#include <linux/rtnetlink.h>

#define IPV4_FORWARDING "net/ipv4/ip_forward"
#define IPV6_FORWARDING "net/ipv6/conf/all/forwarding"

bool forwarding_is_on(void)
{
	return sysctl_read(IPV4_FORWARDING) > 0;
}

/* A host that forwards drops the routers that it learnt from advertisements, unless told. */
static void keep_advertised_router(const struct route *route, uint8_t protocol, void *daemon)
{
	char name[64];

	snprintf(name, sizeof(name), "net/ipv6/conf/%s/accept_ra", route->device);
	if (protocol == RTPROT_RA && sysctl_read(name) == 1)
		sysctl_change(daemon, name, 2);
}

/* False for this host's own addresses: its own connections leak nothing, and must live. */
static bool locate(struct daemon *daemon, struct packet *packet, enum side side, int family,
		   const void *address)
{
	struct route_answer route;

	if (route_lookup(&daemon->rtnl, family, address, &route) || !route.unicast)
		return false;
	packet_set_end(packet, side, family, address, route.interface);
	return true;
}

static bool escapes_translation(const struct nf_conntrack *ct, void *context)
{
	int family = nfct_get_attr_u8(ct, ATTR_L3PROTO);
	bool ipv4 = family == AF_INET;
	/* The reply's source is where packets really go, after any port forward. */
	const void *source = nfct_get_attr(ct, ipv4 ? ATTR_ORIG_IPV4_SRC : ATTR_ORIG_IPV6_SRC);
	const void *destination = nfct_get_attr(ct, ipv4 ? ATTR_REPL_IPV4_SRC : ATTR_REPL_IPV6_SRC);
	uint16_t source_port = nfct_get_attr_u16(ct, ATTR_ORIG_PORT_SRC);
	uint16_t destination_port = nfct_get_attr_u16(ct, ATTR_REPL_PORT_SRC);
	uint32_t status = nfct_get_attr_u32(ct, ATTR_STATUS);
	struct daemon *daemon = context;
	struct packet packet = { 0 };

	if ((status & IPS_SRC_NAT) || !source || !destination)
		return false;
	packet.fields[FIELD_L4PROTO][0] = nfct_get_attr_u8(ct, ATTR_L4PROTO);
	packet_set(&packet, FIELD_SPORT, &source_port);
	packet_set(&packet, FIELD_DPORT, &destination_port);
	packet_set(&packet, FIELD_CT_STATUS, &status);
	return locate(daemon, &packet, SIDE_DESTINATION, family, destination) &&
	       locate(daemon, &packet, SIDE_SOURCE, family, source) &&
	       ruleset_evaluate(daemon->installed, CHAIN_SNAT, &packet) == OUTCOME_TRANSLATE;
}

/* NAT decides at a connection's first packet, so one that began earlier must begin again. */
static void delete_untranslated(struct daemon *daemon, int family)
{
	int deleted = conntrack_delete_if(family, escapes_translation, daemon);

	if (deleted < 0)
		log_warning("cannot look for untranslated connections: %s; see conntrack -L",
			    strerror(-deleted));
	else if (deleted)
		log_info("deleted %d untranslated connections that are now masqueraded", deleted);
}

void forwarding_start(struct daemon *daemon, const struct model *before, const struct model *after)
{
	enum coverage coverage = before ? masquerade_coverage(before, after) : COVERS_MORE;
	bool more = coverage == COVERS_MORE;

	/* Reading all connections is slow, so on a mere suspicion the answer does not wait. */
	if (coverage == MAY_COVER_MORE)
		kernel_sweep_soon(daemon);
	if (model_forwards(after, AF_INET)) {
		if (more)
			delete_untranslated(daemon, AF_INET);
		if (!forwarding_is_on())
			sysctl_change(daemon, IPV4_FORWARDING, 1);
	}
	if (model_forwards(after, AF_INET6)) {
		if (more)
			delete_untranslated(daemon, AF_INET6);
		if (!sysctl_read(IPV6_FORWARDING)) {
			routes_read(&daemon->rtnl, keep_advertised_router, daemon);
			sysctl_change(daemon, IPV6_FORWARDING, 1);
		}
	}
}
