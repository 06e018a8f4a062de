/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_CONNTRACK_CENSUS_H
#define GWNAT_GWNATD_CONNTRACK_CENSUS_H

#include "gwnatd/conntrack/connection.h"
#include "gwnatd/conntrack/walker.h"

/* A walk that sees each forwarded connection once, with its bytes up to date. */
struct census {
	void (*begin)(struct census *census); /* may be NULL */
	void (*visit)(struct census *census, const struct conntrack_entry *entry,
		      const struct connection *connection);
	/* As in a walk. @seen has the keys of the connections that it visited. */
	void (*finish)(struct census *census, const struct tally *seen, int error);

	struct walk walk;
	struct locator *locator;
	struct tally seen;
};

void census_queue(struct census *census, struct walker *walker, struct locator *locator);

static inline bool census_found_fast(const struct census *census,
				     const struct connection *connection)
{
	return tally_count(&census->walk.fast, connection->key);
}

#endif
