/* SPDX-License-Identifier: GPL-2.0 */
/* This host, as an imagined packet finds it. It remembers answers, so it serves one request. */
#ifndef GWNAT_GWNATD_HOST_TERRAIN_H
#define GWNAT_GWNATD_HOST_TERRAIN_H

#include "gwnatd/host/rerouting.h"
#include "probe/terrain.h"

struct host_terrain {
	struct terrain terrain;
	struct host *host;
	struct rerouting rerouting;
	bool starts_forwarding[2]; /* in IPv4 and in IPv6 */
	struct remembered_route *routes;
	struct dict switches; /* whether each forwarding sysctl is on, by its name */
};

void host_terrain_open(struct host_terrain *terrain, struct host *host);
/* Gives a new terrain the routes and the forwarding that @next would, in place of @installed. */
void host_terrain_foresee(struct host_terrain *terrain, const struct model *installed,
			  const struct model *next);
void host_terrain_close(struct host_terrain *terrain);

#endif
