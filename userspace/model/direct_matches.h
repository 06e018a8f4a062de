/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_DIRECT_MATCHES_H
#define GWNAT_MODEL_DIRECT_MATCHES_H

#include "model/direct_reader.h"

/* It ends with a row that has no names. */
extern const struct direct_option direct_match_options[];

#endif
