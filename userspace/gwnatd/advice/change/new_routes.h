/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_CHANGE_NEW_ROUTES_H
#define GWNAT_GWNATD_ADVICE_CHANGE_NEW_ROUTES_H

#include "gwnatd/advice/change/review.h"

/* Refuses a new route whose place is taken, and warns of one that must wait or will be missed. */
int check_new_routes(const struct review *r, struct error *error);

#endif
