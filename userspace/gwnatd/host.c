// SPDX-License-Identifier: GPL-2.0
/* Follows links, addresses and routes: our routes return, and hairpins move with an address. */
#include "gwnatd/host.h"

#include <linux/rtnetlink.h>

#include "gwnatd/tracking/tracking.h"

/* A link comes up in a burst of events. */
#define SETTLE_USEC 20000

struct news {
	bool any, addresses;
};

/* Returns whether they changed. */
static bool read_addresses(struct daemon *daemon)
{
	struct host *host = daemon->host;
	struct host_address *old = host->addresses;
	size_t old_count = host->address_count;
	bool changed;

	host->addresses = NULL;
	host->address_count = 0;
	/* A dump that a change interrupts is followed by news of that change. */
	addresses_read(&daemon->rtnl, &host->addresses, &host->address_count);
	changed = host->address_count != old_count ||
		  (old_count && memcmp(old, host->addresses, old_count * sizeof(*old)) != 0);
	host->rules_are_stale |= changed;
	free(old);
	return changed;
}

bool host_has(const struct host *host, const struct prefix *address)
{
	for (size_t i = 0; i < host->address_count; i++)
		if (prefix_equal(&host->addresses[i].address, address))
			return true;
	return false;
}

bool subnet_contains(const struct host_address *own, const struct prefix *address)
{
	struct prefix subnet = prefix_shortened(own->address, own->subnet_length);

	return prefix_contains(&subnet, address);
}

static void read_event(const struct nlmsghdr *message, void *context)
{
	struct news *news = context;

	news->any = true;
	news->addresses |=
		message->nlmsg_type != RTM_NEWROUTE && message->nlmsg_type != RTM_DELROUTE;
}

void host_catch_up(struct daemon *daemon)
{
	struct host *host = daemon->host;
	struct news news = { 0 };
	int pending;
	uint64_t now;

	if (netlink_drain(&host->watch, read_event, &news))
		news = (struct news){ true, true };
	if (news.any)
		places_forget(daemon);
	if (news.addresses && read_addresses(daemon))
		copies_sweep_later(daemon, daemon->running);
	sd_event_source_get_enabled(host->settled, &pending);
	if (!news.any || pending)
		return;
	sd_event_now(daemon->loop, CLOCK_MONOTONIC, &now);
	sd_event_source_set_time(host->settled, now + SETTLE_USEC);
	sd_event_source_set_enabled(host->settled, SD_EVENT_ONESHOT);
}

static int on_news(sd_event_source *source, int fd, uint32_t events, void *daemon)
{
	host_catch_up(daemon);
	return 0;
}

static int on_settled(sd_event_source *source, uint64_t now, void *context)
{
	struct daemon *daemon = context;

	if (daemon->host->rules_are_stale && model_forwards_ports(daemon->running))
		kernel_refresh(daemon);
	if (object_has_any(model_routes(daemon->running), ITEM_ROUTE))
		routes_sync(&daemon->rtnl, model_routes(daemon->running),
			    &daemon->host->waiting_routes);
	return 0;
}

int host_open(struct daemon *daemon)
{
	struct host *host = daemon->host = xzalloc(sizeof(*host));
	int result = route_watch_open(&host->watch);

	if (!result)
		result = sd_event_add_io(daemon->loop, &host->news, netlink_fd(&host->watch),
					 EPOLLIN, on_news, daemon);
	if (result >= 0)
		result = sd_event_add_time(daemon->loop, &host->settled, CLOCK_MONOTONIC,
					   UINT64_MAX, 1, on_settled, daemon);
	if (result < 0)
		return result;
	sd_event_source_set_enabled(host->settled, SD_EVENT_OFF);
	read_addresses(daemon);
	return 0;
}

void host_close(struct daemon *daemon)
{
	struct host *host = daemon->host;

	if (!host)
		return;
	sd_event_source_unref(host->news);
	sd_event_source_unref(host->settled);
	sd_event_source_unref(host->copies_due);
	netlink_close(&host->watch);
	object_release(host->routes);
	json_decref(host->waiting_routes);
	free(host->addresses);
	free(host);
	daemon->host = NULL;
}
