/* SPDX-License-Identifier: GPL-2.0 */
/* Port forwards. */
#ifndef GWNAT_RULESET_DNAT_H
#define GWNAT_RULESET_DNAT_H

#include "ruleset/compiler.h"

void then_forward_port(const struct scope *scope, struct rule *rule,
		       const struct port_forward *forward);
void compile_port_forwards(const struct scope *scope);

#endif
