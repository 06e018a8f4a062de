/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_CHANGE_EXPECTATIONS_H
#define GWNAT_GWNATD_ADVICE_CHANGE_EXPECTATIONS_H

#include "gwnatd/advice/comparison.h"

/*
 * Refuses a change that takes a verdict further from the expected one. A faulty line, or one that
 * was broken already, is only a warning. @again is as for expect_file_refresh().
 */
int check_expectations(const struct prospect *prospect, bool again, json_t *warnings,
		       struct error *error);

#endif
