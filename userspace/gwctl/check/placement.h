/* SPDX-License-Identifier: GPL-2.0 */
/* Where an address lies, as far as a configuration alone can tell. */
#ifndef GWNAT_GWCTL_CHECK_PLACEMENT_H
#define GWNAT_GWCTL_CHECK_PLACEMENT_H

#include "model/model.h"
#include "net/route.h"

/* No rule can name it, so it is in the default zone. */
#define INTERFACE_UNNAMED "(another)"

enum ground {
	GROUND_OWN,
	GROUND_GROUP,
	GROUND_LINE,
	GROUND_ROUTE,
	GROUND_SOURCE,
	/* From here on, assumptions. */
	GROUND_SAME_SIDE,
	GROUND_PUBLIC,
	GROUND_PRIVATE,
	GROUND_NONE,
};

struct placement {
	enum ground ground;
	struct interface_names
		interfaces; /* it lies behind one of these; none if it is the gateway's */
	struct prefix source; /* the one that holds it, with GROUND_SOURCE */
};

/* @interface is the one that a line names, or empty. The caller frees the list of interfaces. */
struct placement place_address(const struct model *model, const struct prefix *address,
			       const char *interface);
/* The zone of the address behind each of its interfaces, or NULL if they differ. */
const struct object *placement_zone(const struct placement *placement, const struct model *model,
				    const struct prefix *address);
/* A clause that gives the reason. */
const char *ground_text(enum ground ground);

#endif
