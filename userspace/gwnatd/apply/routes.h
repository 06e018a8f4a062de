/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_APPLY_ROUTES_H
#define GWNAT_GWNATD_APPLY_ROUTES_H

#include <jansson.h>

#include "gwnatd/host/pinger.h"
#include "model/object.h"
#include "netlink/socket.h"

/*
 * Makes gwnat's routes in the kernel those of @routes, as far as the links allow, and touches
 * nobody else's. Returns an array of those that must wait, each with its "route" and "reason".
 * @pinger says how each watched one is.
 */
json_t *routes_apply(struct netlink *rtnl, const struct object *routes,
		     const struct pinger *pinger);

#endif
