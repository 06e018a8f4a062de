/* SPDX-License-Identifier: GPL-2.0 */
/* Networks that share an interface, as BMCs do that use their nodes' ports. */
#ifndef GWNAT_GWNATD_ADVICE_SETUP_SUBNETS_H
#define GWNAT_GWNATD_ADVICE_SETUP_SUBNETS_H

#include "gwnatd/advice/setup/networks.h"

/* Adds those of the interfaces that @networks has, each with its present role. */
void subnets_survey(struct networks *networks, const struct facts *facts);
/* Finds or adds it. NULL if it is not within a network of this host. */
struct network *subnet_at(struct networks *networks, const struct host *host,
			  const struct prefix *prefix);
/* For once the interfaces have their roles. Gives one to each subnet that is left. */
void subnets_settle(struct networks *networks);

/* Of its whole network, whether that has an interface to itself or not. */
enum role role_at(const struct networks *networks, const struct host_address *own);
/* Whether its network, or a part of that, has the role. */
bool serves_role(const struct networks *networks, const struct host_address *own, enum role role);

#endif
