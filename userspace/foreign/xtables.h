/* SPDX-License-Identifier: GPL-2.0 */
/* The matches and targets of iptables, which iptables-nft passes through as they are. */
#ifndef GWNAT_FOREIGN_XTABLES_H
#define GWNAT_FOREIGN_XTABLES_H

#include <libmnl/libmnl.h>

#include "foreign/rule.h"

/* @data is the expression's nest. Names that these put in @run point into it. */
void read_xt_match(struct rule_run *run, const struct nlattr *data);
void read_xt_target(struct rule_run *run, const struct nlattr *data);

#endif
