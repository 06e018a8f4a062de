// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/host/watchers.h"

#include <linux/rtnetlink.h>

#include "netlink/module.h"
#include "netlink/nft_commit.h"
#include "netlink/nft_watch.h"
#include "netlink/route_watch.h"

#define SYSCTL_CHECK_USEC 500000

void watchers_mark(struct watchers *watchers, unsigned int stale)
{
	watchers->stale |= stale;
	if (stale && watchers->notify)
		watchers->notify(watchers->context);
}

static void note_event(const struct nlmsghdr *message, void *any)
{
	*(bool *)any = true;
}

static bool queues_have_changed(struct watchers *watchers)
{
	bool any = false;

	return netlink_drain(&watchers->queues, note_event, &any) || any;
}

void watchers_follow_queues(struct watchers *watchers, bool on)
{
	netlink_subscribe(&watchers->queues, RTNLGRP_TC, on);
}

void watchers_skip_queue_events(struct watchers *watchers)
{
	queues_have_changed(watchers);
}

void watchers_poll(struct watchers *watchers)
{
	struct route_changes network = route_watch_read(&watchers->routes);
	struct nft_changes ruleset = nft_watch_read(&watchers->ruleset);

	watchers_mark(watchers, (network.addresses ? STALE_ADDRESSES : 0) |
					(network.routes ? STALE_ROUTES : 0) |
					(network.default_routes ? STALE_DEFAULT_ROUTES : 0) |
					(network.forwarding ? STALE_FORWARDING : 0) |
					(ruleset.table_touched ? STALE_TABLE : 0) |
					(ruleset.ruleset_changed ? STALE_OTHER_RULES : 0) |
					(queues_have_changed(watchers) ? STALE_QUEUES : 0) |
					(module_watch_read(&watchers->module) ? STALE_MODULE : 0));
}

static int on_event(sd_event_source *source, int fd, uint32_t events, void *watchers)
{
	watchers_poll(watchers);
	return 0;
}

static void check_sysctls(void *context)
{
	struct watchers *watchers = context;

	for (size_t i = 0; i < watchers->sysctl_count; i++)
		if (sysctl_read(watchers->sysctls[i].name) != watchers->sysctls[i].value)
			watchers_mark(watchers, STALE_SYSCTLS);
	if (watchers->sysctl_count)
		timer_within(&watchers->sysctl_check, SYSCTL_CHECK_USEC);
}

void watchers_follow_sysctl(struct watchers *watchers, const char *name)
{
	struct followed_sysctl *followed = array_push(watchers->sysctls, watchers->sysctl_count);

	snprintf(followed->name, sizeof(followed->name), "%s", name);
	followed->value = sysctl_read(name);
	timer_within(&watchers->sysctl_check, SYSCTL_CHECK_USEC);
}

void watchers_forget_sysctls(struct watchers *watchers)
{
	free(watchers->sysctls);
	watchers->sysctls = NULL;
	watchers->sysctl_count = 0;
}

int watchers_open(struct watchers *watchers, sd_event *loop, const struct netlink *own_nft,
		  struct error *error)
{
	struct netlink *sockets[] = { &watchers->routes, &watchers->ruleset, &watchers->module,
				      &watchers->queues };
	int result = route_watch_open(&watchers->routes);

	timer_init(&watchers->sysctl_check, loop, check_sysctls, watchers);
	if (!result)
		result = module_watch_open(&watchers->module);
	if (!result)
		result = netlink_listen(&watchers->queues, NETLINK_ROUTE, 0);
	if (!result)
		result = nft_watch_open(&watchers->ruleset, own_nft);
	for (size_t i = 0; result >= 0 && i < ARRAY_SIZE(sockets); i++)
		result = sd_event_add_io(loop, &watchers->sources[i], netlink_fd(sockets[i]),
					 EPOLLIN, on_event, watchers);
	if (result < 0)
		return fail_with(error, ERROR_KERNEL, "cannot reach nftables: %s (%s)",
				 strerror(-result), nft_advice(result));
	watchers->stale = STALE_ALL;
	return 0;
}

void watchers_close(struct watchers *watchers)
{
	for (size_t i = 0; i < ARRAY_SIZE(watchers->sources); i++)
		sd_event_source_unref(watchers->sources[i]);
	timer_uninit(&watchers->sysctl_check);
	watchers_forget_sysctls(watchers);
	netlink_close(&watchers->routes);
	netlink_close(&watchers->ruleset);
	netlink_close(&watchers->module);
	netlink_close(&watchers->queues);
}
