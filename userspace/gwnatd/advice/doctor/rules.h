/* SPDX-License-Identifier: GPL-2.0 */
/* Rules, routes and switches that keep traffic from getting through. */
#ifndef GWNAT_GWNATD_ADVICE_DOCTOR_RULES_H
#define GWNAT_GWNATD_ADVICE_DOCTOR_RULES_H

#include "gwnatd/advice/doctor/examination.h"

void examine_rules(struct examination *e);

#endif
