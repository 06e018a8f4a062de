/* SPDX-License-Identifier: GPL-2.0 */
/* Whether there is a fast path, and will be one after the next boot. */
#ifndef GWNAT_GWNATD_ADVICE_DOCTOR_MODULE_H
#define GWNAT_GWNATD_ADVICE_DOCTOR_MODULE_H

#include "gwnatd/advice/doctor/examination.h"

void examine_module(struct examination *e);

#endif
