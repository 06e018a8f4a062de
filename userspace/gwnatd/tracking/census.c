// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the module's table, which brings conntrack's counts up to date, and then conntrack's.
 * Each turn of the loop takes one buffer of a dump, so other clients never wait for the whole.
 */
#include <errno.h>

#include "gwnatd/tracking/tracking.h"

static void begin(struct daemon *daemon);
static int on_dump_ready(sd_event_source *source, int fd, uint32_t events, void *context);

static void close_dump(struct tracking *tracking)
{
	tracking->dump_ready = sd_event_source_unref(tracking->dump_ready);
	netlink_close(&tracking->dump);
}

static int open_dump(struct daemon *daemon, bool in_module)
{
	struct tracking *tracking = daemon->tracking;
	int result;

	close_dump(tracking);
	tracking->in_module = in_module;
	result = netlink_open(&tracking->dump, in_module ? NETLINK_GENERIC : NETLINK_NETFILTER);
	if (!result)
		result = sd_event_add_io(daemon->loop, &tracking->dump_ready,
					 netlink_fd(&tracking->dump), EPOLLIN, on_dump_ready,
					 daemon);
	if (result < 0)
		return result;
	return in_module ? module_connections_start(&daemon->module, &tracking->dump) :
			   conntrack_dump_start(&tracking->dump, AF_UNSPEC, 0);
}

static void finish(struct daemon *daemon, int error)
{
	struct tracking *tracking = daemon->tracking;
	struct census *census = STAILQ_FIRST(&tracking->censuses);
	struct tally fast = census->fast, seen = census->seen;

	close_dump(tracking);
	if (error)
		fail_with(&census->request->error, ERROR_KERNEL,
			  "cannot read the connections: %s; try again", strerror(-error));
	STAILQ_REMOVE_HEAD(&tracking->censuses, link);
	census->finish(census, !error);
	tally_clear(&fast);
	tally_clear(&seen);
}

static void visit(const struct conntrack_entry *entry, void *context)
{
	struct census *census = context;
	struct connection connection;

	if (connection_of(census->request->daemon, entry, &connection) &&
	    tally_add(&census->seen, entry->key) == 1)
		census->visit(census, entry, &connection);
}

static int on_dump_ready(sd_event_source *source, int fd, uint32_t events, void *context)
{
	struct daemon *daemon = context;
	struct tracking *tracking = daemon->tracking;
	struct census *census = STAILQ_FIRST(&tracking->censuses);
	int result;

	if (!tracking->in_module) {
		result = conntrack_dump_continue(&tracking->dump, visit, census);
	} else {
		/* This fails only if the module has gone, and has settled its counts itself. */
		result = module_connections_continue(&tracking->dump, &census->fast);
		if (result != NETLINK_MORE)
			result = open_dump(daemon, false);
	}
	if (result != NETLINK_MORE) {
		finish(daemon, result);
		begin(daemon);
	}
	return 0;
}

static void begin(struct daemon *daemon)
{
	struct census *census;

	while ((census = STAILQ_FIRST(&daemon->tracking->censuses))) {
		int result;

		census->fast = census->seen = (struct tally){ 0 };
		if (census->begin)
			census->begin(census);
		result = open_dump(daemon, daemon->module_attached &&
						   (daemon->module.features & GWNAT_F_GET_CONNS));
		if (result == NETLINK_MORE)
			return;
		finish(daemon, result);
	}
}

static int on_turn(sd_event_source *source, void *context)
{
	struct daemon *daemon = context;

	close_dump(daemon->tracking);
	begin(daemon);
	return 0;
}

int census_queue(struct census *census)
{
	struct daemon *daemon = census->request->daemon;
	struct tracking *tracking = daemon->tracking;

	census->fast = census->seen = (struct tally){ 0 };
	STAILQ_INSERT_TAIL(&tracking->censuses, census, link);
	/* Never from here: the caller does not expect its answer yet. Only memory can be lacking. */
	if (!tracking->dump_ready &&
	    sd_event_add_defer(daemon->loop, &tracking->dump_ready, on_turn, daemon) < 0)
		must(NULL);
	return REQUEST_PENDING;
}

void censuses_cancel(struct daemon *daemon)
{
	while (!STAILQ_EMPTY(&daemon->tracking->censuses))
		finish(daemon, -ECANCELED);
}
