/* SPDX-License-Identifier: GPL-2.0 */
/* This host's networks, and the role of each. */
#ifndef GWNAT_GWNATD_ADVICE_SETUP_NETWORKS_H
#define GWNAT_GWNATD_ADVICE_SETUP_NETWORKS_H

#include <jansson.h>

#include "control/roles.h"
#include "gwnatd/advice/facts.h"

struct network {
	char interface[IFNAMSIZ];
	struct prefix subnet; /* if it is only that part of the interface; or of no family */
	enum role role;
	bool is_given; /* rather than the present one, or the only one that fits */
	bool is_named; /* the interface was given its role by name, so that holds for its subnets */
	bool is_fenced; /* a subnet that its source keeps in the zone of another role */
	bool is_shared; /* an interface with several IPv4 networks, whose subnets stand for it */
	bool may_hold_nodes; /* it has a private IPv4 address, and is in the default zone */
};

struct networks {
	struct network *list;
	size_t count;
};

#define networks_for_each(variable, networks)                \
	for (struct network * (variable) = (networks)->list; \
	     (networks)->count && (variable) < (networks)->list + (networks)->count; (variable)++)

static inline bool is_subnet(const struct network *network)
{
	return network->subnet.family;
}

/* Its prefix, or else its interface. */
const char *network_name(const struct network *network, char text[ADDRESS_TEXT_MAX]);
/* The entry of the whole interface, or NULL. */
struct network *network_of(const struct networks *networks, const char *interface);

/* The first interface, or NULL. */
const struct network *network_with_role(const struct networks *networks, enum role role);
/* ROLE_LEAVE for an interface that is not among them. */
enum role role_of(const struct networks *networks, const char *interface);
json_t *networks_to_json(const struct networks *networks, const struct host *host);

#endif
