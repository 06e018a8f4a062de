/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_FORWARD_HELPERS_H
#define GWNAT_RULESET_FORWARD_HELPERS_H

#include "ruleset/compiler.h"

/* A new chain that attaches helpers to what a port forward matches. NULL if none serves its ports. */
struct chain *compile_forward_helpers(const struct scope *scope, const struct port_forward *forward,
				      int family);

#endif
