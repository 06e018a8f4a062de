/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_SIMPLIFY_H
#define GWNAT_RULESET_SIMPLIFY_H

#include "ruleset/ruleset.h"

/* Makes a finished ruleset cheaper to run, with the same verdicts. */
void ruleset_simplify(struct ruleset *ruleset);

#endif
