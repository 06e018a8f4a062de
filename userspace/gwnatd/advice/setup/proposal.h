/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_SETUP_PROPOSAL_H
#define GWNAT_GWNATD_ADVICE_SETUP_PROPOSAL_H

#include <jansson.h>

#include "gwnatd/advice/facts.h"

/*
 * Proposes the changes that would make this host a gateway, as the members of @result. @request has
 * any of KEYS_ROLES, and "ssh_connection".
 */
int setup_propose(const struct facts *facts, const json_t *request, json_t *result,
		  json_t *warnings, struct error *error);

#endif
