// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/forwarding.h"

#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/rtnetlink.h>

#include "gwnatd/apply/sysctls.h"
#include "gwnatd/host/sysctl.h"
#include "model/zone.h"
#include "netlink/route.h"
#include "ruleset/evaluate.h"
#include "ruleset/names.h"

/* Lets many small changes share one walk. */
#define LATER_USEC USEC_PER_SECOND

/* A host that forwards drops the routers that it learnt from advertisements, unless told. */
static void keep_advertised_router(const struct route *route, uint8_t protocol, void *sysctls)
{
	char name[64];

	snprintf(name, sizeof(name), "net/ipv6/conf/%s/accept_ra", route->device);
	if (protocol == RTPROT_RA && sysctl_read(name) == 1)
		sysctl_change(sysctls, name, 2);
}

/* False for this host's own addresses: its own connections leak nothing, and must live. */
static bool locate(struct netlink *rtnl, struct packet *packet, enum side side,
		   const struct prefix *address)
{
	struct route_answer route;

	if (route_lookup(rtnl, address, &route) || !route.unicast)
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
	const struct forwarding *f = context;

	if (!(entry->source.address.family == AF_INET ? f->ipv4 : f->ipv6))
		return false;
	packet_set(&packet, FIELD_CT_STATUS, &entry->status);
	return locate(&f->host->rtnl, &packet, SIDE_DESTINATION, &destination->address) &&
	       locate(&f->host->rtnl, &packet, SIDE_SOURCE, &entry->source.address) &&
	       ruleset_evaluate(f->installed->rules, CHAIN_SNAT, &packet) == OUTCOME_TRANSLATE;
}

static void on_passed(void *context)
{
	struct forwarding *f = context;

	if (f->awaited_pass)
		watchers_mark(f->watchers, STALE_WALK);
}

static void on_later(void *context)
{
	revocation_start(&((struct forwarding *)context)->untranslated);
}

static void switch_on(struct forwarding *f)
{
	if (f->ipv4 && !sysctl_read(IPV4_FORWARDING))
		sysctl_change(f->sysctls, IPV4_FORWARDING, 1);
	if (f->ipv6 && !sysctl_read(IPV6_FORWARDING)) {
		routes_read(&f->host->rtnl, keep_advertised_router, f->sysctls);
		sysctl_change(f->sysctls, IPV6_FORWARDING, 1);
	}
}

static bool needs_switching(const struct forwarding *f)
{
	/* A kernel without IPv6 has no such switch, and reading it gives -1. */
	return (f->ipv4 && !sysctl_read(IPV4_FORWARDING)) ||
	       (f->ipv6 && !sysctl_read(IPV6_FORWARDING));
}

bool forwarding_apply(struct forwarding *f, enum coverage coverage)
{
	f->ipv4 = model_forwards(f->installed->model, AF_INET);
	f->ipv6 = model_forwards(f->installed->model, AF_INET6);
	if (!f->ipv4 && !f->ipv6)
		coverage = COVERS_NO_MORE;
	if (coverage == MAY_COVER_MORE)
		timer_within(&f->later, LATER_USEC);
	if (coverage == COVERS_MORE || (!f->awaited_pass && needs_switching(f))) {
		f->awaited_pass = revocation_start(&f->untranslated);
		return true;
	}
	if (f->awaited_pass && f->awaited_pass <= f->untranslated.passes_done) {
		f->awaited_pass = 0;
		switch_on(f);
	}
	return false;
}

void forwarding_take_back(struct forwarding *f, const struct model *earlier)
{
	if (f->ipv4 && !model_forwards(earlier, AF_INET))
		sysctl_restore(f->sysctls, IPV4_FORWARDING);
	if (f->ipv6 && !model_forwards(earlier, AF_INET6))
		sysctl_restore(f->sysctls, IPV6_FORWARDING);
}

void forwarding_init(struct forwarding *f, sd_event *loop, struct walker *walker)
{
	f->untranslated = (struct revocation){
		.walker = walker,
		.nft = &f->host->nft,
		.what = "untranslated connections that are now masqueraded",
		.spared_status = IPS_SRC_NAT,
		.selects = escapes_translation,
		.passed = on_passed,
		.context = f,
	};
	timer_init(&f->later, loop, on_later, f);
}

void forwarding_uninit(struct forwarding *f)
{
	timer_uninit(&f->later);
}
