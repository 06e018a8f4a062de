/* SPDX-License-Identifier: GPL-2.0 */
/* Divides all traffic into kinds that the rules cannot tell apart, so that one packet does for each. */
#ifndef GWNAT_GWNATD_ADVICE_PLAN_TRAFFIC_H
#define GWNAT_GWNATD_ADVICE_PLAN_TRAFFIC_H

#include <jansson.h>

#include "ruleset/ruleset.h"

struct traffic_kinds {
	struct port_range *kinds; /* in order. A protocol without ports has 0 */
	size_t count;
};

/* How one kind fares between two places. */
struct passage {
	bool open;
	struct endpoint sent_to; /* after a port forward; otherwise all zeroes */
};

/* TCP, UDP, pings, and any other protocol that a rule names. The caller frees .kinds. */
struct traffic_kinds traffic_of(const struct ruleset *before, const struct ruleset *after);
/* Names the kinds whose passage is open, and joins neighbours. */
json_t *traffic_list(const struct traffic_kinds *traffic, const struct passage *passages);
/* Whether those have more than half the ports of TCP and UDP. */
bool traffic_is_most(const struct traffic_kinds *traffic, const struct passage *passages);

#endif
