/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_CHANGE_TAKEN_UPLINKS_H
#define GWNAT_GWNATD_ADVICE_CHANGE_TAKEN_UPLINKS_H

#include "gwnatd/advice/change/review.h"

/* Refuses to begin shaping an uplink on which somebody else has set a qdisc. */
int check_shaped_uplinks(const struct review *r, struct error *error);
/* For once a change has reached the kernel. */
void warn_of_unshaped(const struct shaping *shaping, json_t *warnings);

#endif
