/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_CHANGE_DEAD_BINDINGS_H
#define GWNAT_GWNATD_ADVICE_CHANGE_DEAD_BINDINGS_H

#include "gwnatd/advice/change/review.h"

/* Warns of each binding that the change leaves dead. If @strict, a new one that can never match is refused. */
int check_bindings(const struct review *review, bool strict, struct error *error);

#endif
