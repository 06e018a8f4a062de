/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_JOURNEY_H
#define GWNAT_GWNATD_ADVICE_JOURNEY_H

/* An imagined first packet, taken through the rules and the kernel's routes. */

#include "gwnatd/listening.h"

struct journey {
	struct daemon *daemon;
	struct endpoint source, destination;
	uint8_t protocol;
	char arrival[IFNAMSIZ]; /* empty for this host's own packets */
	struct prefix mac;
	bool has_route_back; /* by .arrival */
	bool from_afar; /* only a default route leads back, or none */
};

enum way {
	WAY_INPUT,
	WAY_FORWARD,
	WAY_OUTPUT
};

/* It points into the model and the ruleset. */
struct fate {
	enum way way;
	struct packet packet; /* as the filter saw it */
	struct endpoint sent_to; /* after any port forward */
	struct route_answer route;
	const struct object *to_zone;
	struct trace port_forward, filter, translation; /* .last is NULL where none applied */
	enum outcome by_rules; /* accept, reject or drop */

	/* What stops the packet, whatever the rules say. */
	enum outcome by_kernel;
	const char *obstacle;
	char cure[160]; /* may be empty */
};

struct fate journey_follow(const struct journey *journey, const struct model *model,
			   const struct ruleset *rules);

/* remedy.c: the narrowest gwctl line that gets the packet past the rules, or NULL. */
char *remedy_for(const struct journey *journey, const struct model *model, const struct fate *fate);

#endif
