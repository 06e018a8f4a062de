/* SPDX-License-Identifier: GPL-2.0 */
/* Looks up the names that expectations have. */
#ifndef GWNAT_PROBE_EXPECTED_NAMES_H
#define GWNAT_PROBE_EXPECTED_NAMES_H

#include "probe/expectations.h"

/* No lookup begins after this many. */
#define EXPECT_LOOKUP_SECONDS 3

struct name_sources {
	const char *hosts_file; /* as for hosts_resolve_in() */
	/* If not NULL, a destination that one of its sets names needs no address of its own. */
	const struct model *model;
};

/* Leaves each line with addresses of one family at both ends, or else with a failure. Call it once. */
void expectations_look_up(struct expectations *all, const struct name_sources *sources);

#endif
