/* SPDX-License-Identifier: GPL-2.0 */
/* What the readers of nftables expressions and of iptables extensions share. */
#ifndef GWNAT_FOREIGN_RULE_H
#define GWNAT_FOREIGN_RULE_H

#include "foreign/packet.h"

/* How far the reading of one rule has come. */
struct rule_run {
	const struct setting *setting;
	bool conditional; /* not every packet does */
	bool never; /* no fast packet does */
	/* These three name the match or statement, for people. */
	const char *varies; /* some packets of a connection get this far, and others do not */
	const char
		*watches; /* they were logged or recorded, which matters unless they are dropped */
	const char *per_packet; /* the rule is known to need every packet, and the reading ends */
	bool counts, acts;
	bool drops;
	struct scopes scopes; /* the connections that get this far */
};

void rule_begin(struct rule_run *run, const struct setting *setting,
		const struct gwnat_scope *scope);
/* Takes in the outcome of a match. @narrowed is what is left of the scopes, or NULL for all. */
void rule_match(struct rule_run *run, enum match match, const struct scopes *narrowed,
		const char *what);
/* For a match of @cells with a range. */
void rule_match_range(struct rule_run *run, const struct cell *cells, const uint8_t *first,
		      const uint8_t *last, size_t length, bool inverted, const char *what);
/* For a statement that a lease repeats, or that does its work once for a connection. */
void rule_act(struct rule_run *run);

#endif
