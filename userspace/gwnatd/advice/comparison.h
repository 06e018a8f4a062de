/* SPDX-License-Identifier: GPL-2.0 */
/* The gateway before and after a change, for imagined packets to be sent through both. */
#ifndef GWNAT_GWNATD_ADVICE_COMPARISON_H
#define GWNAT_GWNATD_ADVICE_COMPARISON_H

#include "gwnatd/advice/facts.h"
#include "gwnatd/host/terrain.h"
#include "state/configuration.h"

/* A change that has yet to be made. */
struct prospect {
	const struct facts *facts;
	const struct configuration *before, *after;
	const struct supplement *supplement; /* after it */
	const struct ruleset *rules; /* the running ones after it; NULL if it leaves those alone */
};

struct outlook {
	struct ruleset *rules;
	const struct supplement *supplement;
	struct host_terrain host;
};

struct comparison {
	struct outlook before, after;
};

/*
 * The first is of the running configuration, and the second of the saved one. Each returns false,
 * with nothing to close, if there is nothing to compare, or only what the first has compared.
 */
bool comparison_open(struct comparison *comparison, const struct prospect *prospect);
bool comparison_open_saved(struct comparison *comparison, const struct prospect *prospect);
void comparison_close(struct comparison *comparison);

#endif
