/* SPDX-License-Identifier: GPL-2.0 */
/* Whether imagined clients get through to the ports on which this host listens. */
#ifndef GWNAT_GWNATD_ADVICE_LISTENING_H
#define GWNAT_GWNATD_ADVICE_LISTENING_H

#include "model/model.h"
#include "net/host_address.h"
#include "netlink/listeners.h"
#include "ruleset/evaluate.h"

/* Another address of the same network. */
struct prefix neighbour_of(const struct host_address *own);
const struct object *zone_of_sender(const struct model *model, const struct prefix *sender,
				    const char *interface);

bool listener_serves(const struct listener *listener, const struct host_address *own);
struct packet listener_call(const struct listener *listener, const struct prefix *sender,
			    const struct host_address *own);
/* The narrowest service that has a port, unless even that would open much else. */
const struct object *smallest_service(const struct model *model, uint8_t protocol, uint16_t port);
/* Adds to @zone each cluster service that listens on @own, and that @rules keep from its nodes. */
void open_cluster_services(struct object *zone, const struct model *model,
			   const struct ruleset *rules, const struct host_address *own);

#endif
