/* SPDX-License-Identifier: GPL-2.0 */
/* Finds this host's networks, and takes the role of each as given, as it is, or as it must be. */
#ifndef GWNAT_GWNATD_ADVICE_SETUP_SURVEY_H
#define GWNAT_GWNATD_ADVICE_SETUP_SURVEY_H

#include "gwnatd/advice/setup/networks.h"

/* @given has any of KEYS_ROLES. The caller frees the list, even after an error. */
int networks_find(struct networks *networks, const struct facts *facts, const json_t *given,
		  struct error *error);

#endif
