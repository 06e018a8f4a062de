/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_COMPILE_H
#define GWNAT_RULESET_COMPILE_H

#include "model/model.h"
#include "ruleset/options.h"
#include "ruleset/ruleset.h"

/* Pure. The model must be valid; only the result's origins refer to it. */
struct ruleset *ruleset_compile(const struct model *model, const struct compile_options *options);

#endif
