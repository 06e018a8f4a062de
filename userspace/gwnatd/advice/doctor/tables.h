/* SPDX-License-Identifier: GPL-2.0 */
/* What can run out: conntrack's table, the neighbours', and source ports. */
#ifndef GWNAT_GWNATD_ADVICE_DOCTOR_TABLES_H
#define GWNAT_GWNATD_ADVICE_DOCTOR_TABLES_H

#include "gwnatd/advice/doctor/examination.h"

void examine_tables(struct examination *e);

#endif
