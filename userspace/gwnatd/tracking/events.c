// SPDX-License-Identifier: GPL-2.0
/* Conntrack's news of connections that start and end, for the ledger and the NAT log. */
#include "gwnatd/host.h"
#include "gwnatd/meters.h"
#include "gwnatd/tracking/tracking.h"
#include "model/ha.h"

#define EVENTS_A_TURN 256
/* More than the socket holds, so that a flood cannot keep us reading. */
#define EVENTS_MAX (1 << 20)

#define ACCOUNTING "net/netfilter/nf_conntrack_acct"
#define TIMESTAMPS "net/netfilter/nf_conntrack_timestamp"
/* By default, a connection made while nobody listens never reports its end. */
#define EVENTS "net/netfilter/nf_conntrack_events"

static const struct counter events_lost = {
	"conntrack_events_lost",
	"Starts and ends of connections that gwnatd missed, for nodes' totals and the NAT log."
};

static void take_event(const struct conntrack_entry *entry, void *context)
{
	struct daemon *daemon = context;
	struct connection connection;

	if (!connection_of(daemon, entry, &connection))
		return;
	if (entry->destroyed && daemon->tracking->accounting)
		ledger_note_end(daemon, &connection);
	nat_log_write(daemon, entry, &connection);
}

static void read_events(struct daemon *daemon, int most)
{
	struct tracking *tracking = daemon->tracking;
	uint32_t lost;

	while (most-- && conntrack_watch_read(&tracking->watch, take_event, daemon))
		continue;
	lost = conntrack_watch_losses(&tracking->watch) - tracking->losses_counted;
	tracking->losses_counted += lost;
	meters_count(daemon, &events_lost, lost);
	if (lost && tracking->logging)
		nat_log_note_loss(daemon, lost);
}

void tracking_catch_up(struct daemon *daemon)
{
	read_events(daemon, EVENTS_MAX);
}

static int on_news(sd_event_source *source, int fd, uint32_t events, void *daemon)
{
	read_events(daemon, EVENTS_A_TURN);
	return 0;
}

static void need(const struct daemon *daemon, const char *sysctl, bool needed)
{
	if (needed)
		sysctl_change(daemon, sysctl, 1);
	else
		sysctl_restore(daemon, sysctl);
}

void tracking_configure(struct daemon *daemon, const struct model *model)
{
	bool forwards = model_forwards(model, AF_INET) || model_forwards(model, AF_INET6);
	bool accounting = forwards && object_number(model_settings(model), ITEM_NODE_ACCOUNTING);
	bool logging = object_number(model_settings(model), ITEM_NAT_LOG);
	/* conntrackd needs them too, and may start later. */
	bool events = accounting || logging || ha_is_on(model_ha(model));
	struct tracking *tracking = daemon->tracking;
	int error;

	places_forget(daemon);
	if (events != tracking->events)
		need(daemon, EVENTS, events);
	tracking->events = events;
	if (accounting == tracking->accounting && logging == tracking->logging)
		return;
	tracking_catch_up(daemon);
	if (logging != tracking->logging)
		(logging ? nat_log_resume : nat_log_pause)(daemon);
	tracking->accounting = accounting;
	tracking->logging = logging;
	need(daemon, ACCOUNTING, accounting || logging);
	need(daemon, TIMESTAMPS, logging);
	error = conntrack_watch_choose(&tracking->watch, logging, accounting || logging);
	if (error)
		log_error("cannot follow connections: %s; load nf_conntrack_netlink, and restart",
			  strerror(-error));
}

int tracking_open(struct daemon *daemon, struct error *error)
{
	struct tracking *tracking = daemon->tracking = xzalloc(sizeof(*tracking));
	int result = conntrack_watch_open(&tracking->watch);

	STAILQ_INIT(&tracking->censuses);
	ledger_load(daemon);
	if (!result)
		result = sd_event_add_io(daemon->loop, &tracking->news,
					 netlink_fd(&tracking->watch), EPOLLIN, on_news, daemon);
	if (result < 0)
		return fail_with(error, ERROR_KERNEL, "cannot reach conntrack: %s",
				 strerror(-result));
	return 0;
}

void tracking_close(struct daemon *daemon)
{
	struct tracking *tracking = daemon->tracking;

	if (!tracking)
		return;
	censuses_cancel(daemon);
	if (tracking->news)
		tracking_catch_up(daemon);
	if (tracking->logging)
		nat_log_pause(daemon);
	nat_log_close(daemon);
	ledger_close(daemon);
	places_forget(daemon);
	sd_event_source_unref(tracking->news);
	netlink_close(&tracking->watch);
	free(tracking);
	daemon->tracking = NULL;
}
