// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/conntrack/tracking.h"

#include "base/log.h"

#define EVENTS_A_TURN 256
/* More than the socket holds, so that a flood cannot keep us reading. */
#define EVENTS_MAX (1 << 20)

static const struct counter events_lost = {
	"conntrack_events_lost",
	"Starts and ends of connections that gwnatd missed, for nodes' totals and the NAT log."
};

static void take_event(const struct conntrack_entry *entry, void *context)
{
	struct tracking *tracking = context;
	struct connection connection;

	if (!connection_of(&tracking->locator, entry, &connection))
		return;
	if (entry->destroyed && tracking->accounting)
		nodes_note_end(&tracking->nodes, &connection);
	nat_log_write(&tracking->log, entry, &connection);
}

static void read_events(struct tracking *tracking, int most)
{
	uint32_t lost;

	while (most-- && conntrack_watch_read(&tracking->events, take_event, tracking))
		continue;
	lost = conntrack_watch_losses(&tracking->events) - tracking->losses_counted;
	if (!lost)
		return;
	tracking->losses_counted += lost;
	counters_add(tracking->counters, "events", &events_lost, lost);
	nat_log_note_loss(&tracking->log, lost);
}

void tracking_catch_up(struct tracking *tracking)
{
	read_events(tracking, EVENTS_MAX);
}

static int on_readable(sd_event_source *source, int fd, uint32_t events, void *tracking)
{
	read_events(tracking, EVENTS_A_TURN);
	return 0;
}

void tracking_choose(struct tracking *tracking, bool accounting, bool logging)
{
	int error;

	if (accounting == tracking->accounting && logging == tracking->log.on)
		return;
	tracking_catch_up(tracking);
	if (logging && !tracking->log.on)
		nat_log_resume(&tracking->log, &tracking->walker, &tracking->locator);
	if (!logging && tracking->log.on)
		nat_log_pause(&tracking->log);
	tracking->accounting = accounting;
	error = conntrack_watch_choose(&tracking->events, logging, accounting || logging);
	if (error)
		log_error("cannot follow connections: %s; load nf_conntrack_netlink, and restart",
			  strerror(-error));
}

int tracking_open(struct tracking *tracking, sd_event *loop, struct host *host,
		  struct counters *counters, struct kept_file *nodes_file, struct error *error)
{
	int result;

	*tracking = (struct tracking){ .locator.rtnl = &host->rtnl, .counters = counters };
	walker_init(&tracking->walker, loop, &host->module);
	nodes_open(&tracking->nodes, loop, nodes_file);
	nat_log_init(&tracking->log, loop, counters, &tracking->jobs);
	counters_add(counters, "events", &events_lost, 0);
	result = conntrack_watch_open(&tracking->events);
	if (!result)
		result = sd_event_add_io(loop, &tracking->readable, netlink_fd(&tracking->events),
					 EPOLLIN, on_readable, tracking);
	if (result < 0)
		return fail_with(error, ERROR_KERNEL, "cannot reach conntrack: %s",
				 strerror(-result));
	return 0;
}

void tracking_close(struct tracking *tracking)
{
	walker_uninit(&tracking->walker);
	if (tracking->readable)
		tracking_catch_up(tracking);
	nat_log_uninit(&tracking->log);
	jobs_clear(&tracking->jobs);
	nodes_close(&tracking->nodes);
	locator_reset(&tracking->locator, NULL);
	sd_event_source_unref(tracking->readable);
	netlink_close(&tracking->events);
}
