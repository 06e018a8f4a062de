/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_DOCTOR_EGRESS_H
#define GWNAT_GWNATD_ADVICE_DOCTOR_EGRESS_H

/* Names, grants, blocks and feeds. */
#include "gwnatd/advice/doctor/examination.h"

void examine_egress(struct examination *e);

#endif
