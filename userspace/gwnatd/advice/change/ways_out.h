/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_CHANGE_WAYS_OUT_H
#define GWNAT_GWNATD_ADVICE_CHANGE_WAYS_OUT_H

#include "gwnatd/advice/change/review.h"

/* Warns of each zone that the change takes a way out from, and notes each that gains one. */
void tell_of_ways_out(const struct review *review);

#endif
