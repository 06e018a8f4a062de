/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_SETUP_H
#define GWNAT_GWNATD_ADVICE_SETUP_H

#include <jansson.h>

#include "gwnatd/advice/facts.h"

/*
 * Proposes the changes that would make this host a gateway, as the members of @result. An empty
 * @uplink, or an empty array @inside, has those interfaces guessed.
 */
int setup_propose(const struct facts *facts, const char *uplink, const json_t *inside,
		  json_t *result, json_t *warnings, struct error *error);

#endif
