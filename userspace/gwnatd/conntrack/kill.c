// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/conntrack/kill.h"

#include <errno.h>

static void delete_selected(struct census *census, const struct conntrack_entry *entry,
			    const struct connection *connection)
{
	struct kill *kill = container_of(census, struct kill, census);
	int error;

	if (!selection_has(&kill->selection, connection))
		return;
	error = kill->check_only ? 0 : conntrack_delete(kill->nft, entry);
	if (!error)
		kill->count += !entry->closed;
	else if (error != -ENOENT && !kill->error)
		kill->error = error;
}

static void finish(struct census *census, const struct tally *seen, int error)
{
	struct kill *kill = container_of(census, struct kill, census);

	kill->finish(kill, error ? error : kill->error);
}

static void start_deleting(struct census *census, const struct tally *seen, int error)
{
	census->visit = delete_selected;
	census->finish = finish;
	if (error)
		finish(census, seen, error);
	else
		census_queue(census, container_of(census, struct kill, census)->walker,
			     census->locator);
}

/* What a lease carried after its entry was deleted would be counted for no node. */
static void make_slow(struct census *census, const struct conntrack_entry *entry,
		      const struct connection *connection)
{
	struct kill *kill = container_of(census, struct kill, census);

	if (selection_has(&kill->selection, connection))
		conntrack_add_mark(kill->nft, entry, kill->slow_mark);
}

void kill_start(struct kill *kill, struct walker *walker, struct locator *locator)
{
	bool has_leases = kill->slow_mark && !kill->check_only;

	kill->walker = walker;
	kill->census.visit = has_leases ? make_slow : delete_selected;
	kill->census.finish = has_leases ? start_deleting : finish;
	census_queue(&kill->census, walker, locator);
}
