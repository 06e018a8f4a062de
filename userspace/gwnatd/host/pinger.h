/* SPDX-License-Identifier: GPL-2.0 */
/* Pings what each watched route depends on. When one fails or returns, it marks the routes stale. */
#ifndef GWNAT_GWNATD_HOST_PINGER_H
#define GWNAT_GWNATD_HOST_PINGER_H

#include <jansson.h>

#include "gwnatd/host/echo.h"
#include "gwnatd/host/host.h"
#include "gwnatd/host/watchers.h"
#include "model/item.h"
#include "model/object.h"
#include "state/liveness.h"

struct watched_route {
	struct item *item;
	struct liveness liveness;
	uint64_t token;
	bool answered; /* in this interval */
	bool was_sent; /* ever; at boot, a route first waits for its link */
	int socket_error; /* a route that cannot be pinged is not judged */
	int send_error;
};

struct pinger {
	struct host *host;
	struct watchers *watchers;
	struct watched_route *routes;
	size_t count;
	struct echo echo;
	struct timer interval;
};

#define pinger_for_each(variable, pinger)                          \
	for (struct watched_route * (variable) = (pinger)->routes; \
	     (variable) < (pinger)->routes + (pinger)->count; (variable)++)

void pinger_init(struct pinger *pinger, sd_event *loop, struct host *host,
		 struct watchers *watchers);
void pinger_uninit(struct pinger *pinger);
/* Watches those of @routes that ask for it. A new one starts as the kernel's routes have it. */
void pinger_follow(struct pinger *pinger, const struct object *routes);

/* A route that is not watched is up. */
enum route_health pinger_health(const struct pinger *pinger, const struct item *route);
/* Its "route", "pings", "state" and "failures", and any "problem" with sending. */
json_t *watched_route_to_json(const struct watched_route *watched);

#endif
