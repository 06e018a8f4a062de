/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_DOCTOR_DOCTOR_H
#define GWNAT_GWNATD_ADVICE_DOCTOR_DOCTOR_H

#include <jansson.h>

#include "gwnatd/advice/doctor/usage.h"
#include "gwnatd/advice/facts.h"

/* Runs every check, and returns an array of the findings, the gravest first. */
json_t *doctor_examine(const struct facts *facts, const struct usage *usage);

#endif
