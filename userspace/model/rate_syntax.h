/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_RATE_SYNTAX_H
#define GWNAT_MODEL_RATE_SYNTAX_H

#include "model/value.h"

#define RATE_TEXT_MAX 48

/* DOWN[/UP] in tc's units, or "none". */
bool parse_bit_rates(const char *input, struct parsed *out);
/* Returns @text. */
const char *bit_rates_text(const struct bit_rates *rates, char text[RATE_TEXT_MAX]);

#endif
