// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/forwarding.h"

#include <linux/rtnetlink.h>

#include "gwnatd/apply/sysctls.h"
#include "gwnatd/host/sysctl.h"
#include "model/zone.h"
#include "netlink/route.h"

/* Lets many small changes share one walk. */
#define LATER_USEC 10000
/* So that routes which keep changing cost a fifth of a CPU at most. */
#define REST_FOR_EACH_WALK 4

static void keep_accepting_routers(struct forwarding *f, const char *interface)
{
	char name[SYSCTL_NAME_MAX];

	snprintf(name, sizeof(name), "net/ipv6/conf/%s/accept_ra", interface);
	/* 0 is somebody's choice, such as a network manager's that reads them itself. */
	if (sysctl_read(name) == 1)
		sysctl_change(f->sysctls, name, 2);
	watchers_follow_sysctl(f->watchers, name);
}

static void keep_advertised_router(const struct route *route, uint8_t protocol, void *f)
{
	if (protocol == RTPROT_RA)
		keep_accepting_routers(f, route->device);
}

void forwarding_keep_routers(struct forwarding *f)
{
	const struct interface_names *routed = &f->host->default_routes;
	const struct model *model = f->installed->rules->model;
	struct dict zones;

	if (!f->ipv6)
		return;
	zones = zones_by_interface(model);
	links_for_each(link, &f->host->links) if (!link->master_index && !streq(link->name, "lo") &&
						  object_masquerades(
							  zone_in_index(model, &zones, link->name)))
		keep_accepting_routers(f, link->name);
	dict_clear(&zones);
	for (size_t i = 0; i < routed->count; i++)
		keep_accepting_routers(f, routed->list[i]);
}

static void on_begin(void *context)
{
	struct forwarding *f = context;

	f->pass_began = boot_time();
	flow_judge_refresh(&f->judge);
}

static bool is_stale(const struct conntrack_entry *entry, void *context)
{
	struct forwarding *f = context;

	return flow_is_stale(&f->judge, f->installed->rules, entry);
}

static void on_passed(void *context)
{
	struct forwarding *f = context;

	f->next_pass = boot_time() + REST_FOR_EACH_WALK * (boot_time() - f->pass_began);
	if (f->stale.passes_done == f->stale.passes_wanted && !timer_is_set(&f->later))
		flow_judge_forget(&f->judge);
	if (f->awaited_pass)
		watchers_mark(f->watchers, STALE_WALK);
}

static void on_later(void *context)
{
	struct forwarding *f = context;

	if (f->stale.passes_done < f->stale.passes_wanted)
		timer_within(&f->later, LATER_USEC);
	else if (boot_time() < f->next_pass)
		timer_set(&f->later, f->next_pass);
	else
		revocation_start(&f->stale);
}

static void switch_on(struct forwarding *f)
{
	if (f->ipv4 && !sysctl_read(IPV4_FORWARDING))
		sysctl_change(f->sysctls, IPV4_FORWARDING, 1);
	if (f->ipv6 && !sysctl_read(IPV6_FORWARDING)) {
		routes_read(&f->host->rtnl, keep_advertised_router, f);
		sysctl_change(f->sysctls, IPV6_FORWARDING, 1);
	}
}

static bool needs_switching(const struct forwarding *f)
{
	/* A kernel without IPv6 has no such switch, and reading it gives -1. */
	return (f->ipv4 && !sysctl_read(IPV4_FORWARDING)) ||
	       (f->ipv6 && !sysctl_read(IPV6_FORWARDING));
}

bool forwarding_apply(struct forwarding *f, enum flows_affected affected)
{
	f->ipv4 = model_forwards(f->installed->model, AF_INET);
	f->ipv6 = model_forwards(f->installed->model, AF_INET6);
	if (affected == AFFECTS_AT_ONCE && !f->ipv4 && !f->ipv6)
		affected = AFFECTS_FLOWS;
	if (affected == AFFECTS_FLOWS)
		timer_within(&f->later, LATER_USEC);
	if (affected == AFFECTS_AT_ONCE || (!f->awaited_pass && needs_switching(f))) {
		f->awaited_pass = revocation_start(&f->stale);
		return true;
	}
	if (f->awaited_pass && f->awaited_pass <= f->stale.passes_done) {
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
	f->stale = (struct revocation){
		.walker = walker,
		.nft = &f->host->nft,
		.what = "connections that the rules and routes now treat differently",
		.begin = on_begin,
		.selects = is_stale,
		.passed = on_passed,
		.context = f,
	};
	f->judge.host = f->host;
	timer_init(&f->later, loop, on_later, f);
}

void forwarding_uninit(struct forwarding *f)
{
	timer_uninit(&f->later);
	flow_judge_forget(&f->judge);
}
