/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_DIRECT_TARGETS_H
#define GWNAT_MODEL_DIRECT_TARGETS_H

#include "model/direct_reader.h"

/* It ends with a row that has no names. */
extern const struct direct_option direct_target_options[];

/* For a rule that has been read: whether its target is complete, and suits its chain. */
bool direct_check_target(const struct direct_reader *r);

#endif
