/* SPDX-License-Identifier: GPL-2.0 */
/* Links and cards that slow a gateway down. */
#ifndef GWNAT_GWNATD_ADVICE_DOCTOR_DEVICES_H
#define GWNAT_GWNATD_ADVICE_DOCTOR_DEVICES_H

#include "gwnatd/advice/doctor/examination.h"

void examine_devices(struct examination *e);

#endif
