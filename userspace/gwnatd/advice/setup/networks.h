/* SPDX-License-Identifier: GPL-2.0 */
/* This host's networks, and the role of each. */
#ifndef GWNAT_GWNATD_ADVICE_SETUP_NETWORKS_H
#define GWNAT_GWNATD_ADVICE_SETUP_NETWORKS_H

#include <jansson.h>

#include "control/roles.h"
#include "gwnatd/advice/facts.h"

struct network {
	char interface[IFNAMSIZ];
	enum role role;
	bool is_given; /* rather than the present one, or the only one that fits */
	bool may_hold_nodes; /* it has a private IPv4 address, and is in the default zone */
};

struct networks {
	struct network *list;
	size_t count;
};

#define networks_for_each(variable, networks)                \
	for (struct network * (variable) = (networks)->list; \
	     (networks)->count && (variable) < (networks)->list + (networks)->count; (variable)++)

/* @given has any of KEYS_ROLES. The caller frees the list, even after an error. */
int networks_find(struct networks *networks, const struct facts *facts, const json_t *given,
		  struct error *error);
/* The first, or NULL. */
const struct network *network_with_role(const struct networks *networks, enum role role);
/* ROLE_LEAVE for an interface that is not among them. */
enum role role_of(const struct networks *networks, const char *interface);
json_t *networks_to_json(const struct networks *networks, const struct host *host);

#endif
