/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Warns when a change cuts off a port on which this host listens. It puts imagined first packets
 * through the old and the new rules: from a neighbour on each interface, and from bound sources.
 */
#ifndef GWNAT_GWNATD_ADVICE_CHANGE_CUT_PORTS_H
#define GWNAT_GWNATD_ADVICE_CHANGE_CUT_PORTS_H

#include "gwnatd/advice/change/review.h"

void warn_of_cut_ports(const struct review *r);

#endif
