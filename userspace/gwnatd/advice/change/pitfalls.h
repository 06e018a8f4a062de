/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_CHANGE_PITFALLS_H
#define GWNAT_GWNATD_ADVICE_CHANGE_PITFALLS_H

#include "gwnatd/advice/change/review.h"

/* Warns of what is allowed, but may not do what was meant. */
void warn_of_pitfalls(const struct review *r);

#endif
