/* SPDX-License-Identifier: GPL-2.0 */
/*
 * journald drops entries without telling their sender: over its rate limit, which before systemd
 * 240 no unit can lift, and on a full disk. So the NAT log goes in batches, and each is read back.
 */
#ifndef GWNAT_GWNATD_CONNTRACK_NAT_BATCH_H
#define GWNAT_GWNATD_CONNTRACK_NAT_BATCH_H

#include "base/util.h"

struct nat_batch {
	char field[48]; /* which each of its entries has */
	enum {
		BATCH_EMPTY,
		BATCH_OPEN,
		BATCH_FULL,
		BATCH_SEALED, /* once journald has read the seal, it has dealt with every entry */
	} state;
	uint64_t records, since_usec;
	uint64_t losses, losses_since_usec; /* that one more entry tells of */
};

/* Empties it, and gives it a new field. */
void nat_batch_reset(struct nat_batch *batch);
/* Takes what the journal has stored off .records and .losses. */
void nat_batch_read_back(struct nat_batch *batch);

#endif
