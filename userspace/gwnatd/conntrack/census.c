// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/conntrack/census.h"

static void begin(struct walk *walk)
{
	struct census *census = container_of(walk, struct census, walk);

	if (census->begin)
		census->begin(census);
}

static void visit(struct walk *walk, const struct conntrack_entry *entry)
{
	struct census *census = container_of(walk, struct census, walk);
	struct connection connection;

	if (connection_of(census->locator, entry, &connection) &&
	    tally_add(&census->seen, entry->key) == 1)
		census->visit(census, entry, &connection);
}

static void finish(struct walk *walk, int error)
{
	struct census *census = container_of(walk, struct census, walk);
	struct tally seen = census->seen;

	census->finish(census, &seen, error);
	tally_clear(&seen);
}

void census_queue(struct census *census, struct walker *walker, struct locator *locator)
{
	census->walk = (struct walk){
		.reads_module = true, .begin = begin, .visit = visit, .finish = finish
	};
	census->locator = locator;
	census->seen = (struct tally){ 0 };
	walker_queue(walker, &census->walk);
}
