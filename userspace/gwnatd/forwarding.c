// SPDX-License-Identifier: GPL-2.0
/* Lets traffic through once the rules are in place, and none of it with a private source. */
#include "gwnatd/host.h"
#include "netlink/conntrack.h"
#include "ruleset/evaluate.h"

#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/rtnetlink.h>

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
static bool locate(struct daemon *daemon, struct packet *packet, enum side side,
		   const struct prefix *address)
{
	struct route_answer route;

	if (route_lookup(&daemon->rtnl, address, &route) || !route.unicast)
		return false;
	packet_set_end(packet, side, address->family, address->address, route.interface);
	return true;
}

static bool escapes_translation(const struct conntrack_entry *entry, void *context)
{
	/* The reply's source is where packets really go, after any port forward. */
	const struct endpoint *destination = &entry->reply_source;
	struct packet packet =
		packet_opening(entry->protocol, entry->source.port, destination->port);
	struct daemon *daemon = context;

	packet_set(&packet, FIELD_CT_STATUS, &entry->status);
	return locate(daemon, &packet, SIDE_DESTINATION, &destination->address) &&
	       locate(daemon, &packet, SIDE_SOURCE, &entry->source.address) &&
	       ruleset_evaluate(daemon->installed, CHAIN_SNAT, &packet) == OUTCOME_TRANSLATE;
}

/* NAT decides at a connection's first packet, so one that began earlier must begin again. */
static void delete_untranslated(struct daemon *daemon, int family)
{
	int deleted = conntrack_delete_if(family, IPS_SRC_NAT, escapes_translation, daemon);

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

void forwarding_take_back(struct daemon *daemon, const struct model *earlier)
{
	if (model_forwards(daemon->running, AF_INET) && !model_forwards(earlier, AF_INET))
		sysctl_restore(daemon, IPV4_FORWARDING);
	if (model_forwards(daemon->running, AF_INET6) && !model_forwards(earlier, AF_INET6))
		sysctl_restore(daemon, IPV6_FORWARDING);
}
