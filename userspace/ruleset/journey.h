/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_JOURNEY_H
#define GWNAT_RULESET_JOURNEY_H

#include "ruleset/evaluate.h"

/* A connection's first packet, taken through gwnat's base chains in the kernel's order. */

enum way {
	WAY_INPUT,
	WAY_FORWARD,
	WAY_OUTPUT
};

struct journey {
	const struct ruleset *rules;
	struct packet packet;
	enum outcome verdict; /* accept, reject or drop */
	struct trace filter; /* what gave that */
	struct trace port_forward, translation; /* .last is NULL where none applies */
	bool unsure;
};

/* Up to the port forward. The packet has both ends, and its arrival unless it is this host's. */
struct journey journey_begin(const struct ruleset *rules, const struct packet *packet);
/* Changes the packet as a port forward does. */
void journey_redirect(struct journey *journey, const struct endpoint *to);
/* The rest. @departure is empty for WAY_INPUT. */
void journey_finish(struct journey *journey, enum way way, const char *departure);

#endif
