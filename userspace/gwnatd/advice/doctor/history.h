/* SPDX-License-Identifier: GPL-2.0 */
/* Whether every version can be read, and is where it belongs. */
#ifndef GWNAT_GWNATD_ADVICE_DOCTOR_HISTORY_H
#define GWNAT_GWNATD_ADVICE_DOCTOR_HISTORY_H

#include "gwnatd/advice/doctor/examination.h"

void examine_history(struct examination *e);

#endif
