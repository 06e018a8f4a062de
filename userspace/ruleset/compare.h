/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_COMPARE_H
#define GWNAT_RULESET_COMPARE_H

#include "ruleset/ruleset.h"

/* Whether the kernel would be given the same. Origins do not count. */
bool chain_equal(const struct chain *a, const struct chain *b);
bool ruleset_equal(const struct ruleset *a, const struct ruleset *b);

#endif
