/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_BULK_H
#define GWNAT_RULESET_BULK_H

#include "ruleset/compiler.h"

void extract_bulks(struct compiler *c, struct sources *sources, int family);

#endif
