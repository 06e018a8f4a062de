/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_UPLINKS_H
#define GWNAT_MODEL_UPLINKS_H

#include "model/model.h"
#include "net/link.h"
#include "net/route.h"

/* An interface that leads outside. It points into the model and the links that it was found in. */
struct uplink {
	const struct link *link;
	const struct object *zone;
	bool routed; /* a default route leaves by it now */
};

/* By name. One that a zone binds keeps its place while its link is down. */
struct uplinks {
	struct uplink *list;
	size_t count;
};

#define uplinks_for_each(variable, uplinks)                     \
	for (const struct uplink *(variable) = (uplinks)->list; \
	     (variable) < (uplinks)->list + (uplinks)->count; (variable)++)

/* The caller frees the list. */
struct uplinks uplinks_find(const struct model *model, const struct links *links,
			    const struct interface_names *default_routes);
/* NULL if it is none. */
const struct uplink *uplink_named(const struct uplinks *uplinks, const char *name);

/* Whether cluster-out is for it. */
bool zone_holds_nodes(const struct model *model, const struct object *zone);
/* Whether its interfaces are uplinks, wherever the routes lead. */
bool zone_is_uplink(const struct model *model, const struct object *zone);

/* Whether a default route is watched. Connections then keep to their uplink. */
bool model_watches_uplinks(const struct model *model);
uint32_t uplink_mark_mask(const struct model *model);

/* The mark of the uplink at that place in the list, counted from 1. */
static inline uint32_t uplink_mark(uint32_t mask, unsigned int number)
{
	return number * (mask & -mask);
}

void uplinks_validate(const struct model *model, struct error *error);

#endif
