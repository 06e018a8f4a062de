/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_PER_PACKET_H
#define GWNAT_RULESET_PER_PACKET_H

#include "net/scope.h"
#include "ruleset/ruleset.h"

/* The connections whose every packet one of gwnat's own rules must see. */
void find_per_packet_scopes(struct scopes *slow, const struct ruleset *rules);

#endif
