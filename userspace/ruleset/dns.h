/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_DNS_H
#define GWNAT_RULESET_DNS_H

#include "ruleset/compiler.h"

/* Shows gwnatd the DNS answers that the nodes get. */
void compile_dns(struct compiler *c);

#endif
