/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_DOCTOR_EXPECTATIONS_H
#define GWNAT_GWNATD_ADVICE_DOCTOR_EXPECTATIONS_H

#include "gwnatd/advice/doctor/examination.h"

void examine_expectations(struct examination *e);

#endif
