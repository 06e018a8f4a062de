/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_DIRECT_SYNTAX_H
#define GWNAT_MODEL_DIRECT_SYNTAX_H

#include "model/value.h"

/* FAMILY TABLE CHAIN */
bool parse_direct_chain(const char *input, struct parsed *out);
/* FAMILY TABLE CHAIN PRIORITY ARGUMENT... */
bool parse_direct_rule(const char *input, struct parsed *out);

#endif
