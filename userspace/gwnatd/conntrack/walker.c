// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/conntrack/walker.h"

#include <errno.h>

static int on_readable(sd_event_source *source, int fd, uint32_t events, void *context);

static void close_dump(struct walker *walker)
{
	walker->readable = sd_event_source_unref(walker->readable);
	dump_close(&walker->dump);
}

/* Gives NETLINK_MORE, or an error. */
static int open_dump(struct walker *walker, bool in_module)
{
	uint32_t skipped = STAILQ_FIRST(&walker->walks)->skipped_status;
	int result;

	close_dump(walker);
	walker->in_module = in_module;
	result = in_module ? module_connections_open(walker->module, &walker->dump) :
			     conntrack_dump_open(&walker->dump, skipped);
	if (!result)
		result = sd_event_add_io(walker->loop, &walker->readable, walker->dump.fd, EPOLLIN,
					 on_readable, walker);
	return result < 0 ? result : NETLINK_MORE;
}

static void finish(struct walker *walker, int error)
{
	struct walk *walk = STAILQ_FIRST(&walker->walks);

	close_dump(walker);
	STAILQ_REMOVE_HEAD(&walker->walks, link);
	if (!STAILQ_EMPTY(&walker->walks))
		timer_within(&walker->start, 0);
	tally_clear(&walk->fast);
	walk->finish(walk, error);
}

/* Older kernels do not filter. */
static void visit(const struct conntrack_entry *entry, void *context)
{
	struct walk *walk = context;

	if (!(entry->status & walk->skipped_status))
		walk->visit(walk, entry);
}

static int on_readable(sd_event_source *source, int fd, uint32_t events, void *context)
{
	struct walker *walker = context;
	struct walk *walk = STAILQ_FIRST(&walker->walks);
	int result;

	if (!walker->in_module) {
		result = conntrack_dump_continue(&walker->dump, visit, walk);
	} else {
		/* This fails only if the module has gone, and has settled its counts itself. */
		result = module_connections_continue(&walker->dump, &walk->fast);
		if (result != NETLINK_MORE)
			result = open_dump(walker, false);
	}
	if (result != NETLINK_MORE)
		finish(walker, result);
	return 0;
}

static void start_first(void *context)
{
	struct walker *walker = context;
	struct walk *walk = STAILQ_FIRST(&walker->walks);
	int result;

	if (walk->begin)
		walk->begin(walk);
	result = open_dump(walker, walk->reads_module && walker->module->attached);
	if (result != NETLINK_MORE)
		finish(walker, result);
}

void walker_queue(struct walker *walker, struct walk *walk)
{
	if (STAILQ_EMPTY(&walker->walks))
		timer_within(&walker->start, 0);
	STAILQ_INSERT_TAIL(&walker->walks, walk, link);
}

void walker_init(struct walker *walker, sd_event *loop, const struct module *module)
{
	*walker = (struct walker){ .loop = loop, .module = module };
	STAILQ_INIT(&walker->walks);
	timer_init(&walker->start, loop, start_first, walker);
}

void walker_uninit(struct walker *walker)
{
	while (!STAILQ_EMPTY(&walker->walks))
		finish(walker, -ECANCELED);
	timer_uninit(&walker->start);
}
