/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_DOCTOR_UPLINKS_H
#define GWNAT_GWNATD_ADVICE_DOCTOR_UPLINKS_H

#include "gwnatd/advice/doctor/examination.h"

/* Watched routes, and the shaping of uplinks. */
void examine_uplinks(struct examination *e);

#endif
