/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What rules can read from a packet that the module would have sent itself. A lease holds only while
 * the packet's interface, DSCP, flow label, mark and priority, its route, and its connection's mark
 * and status stay the same. So those do not vary.
 */
#ifndef GWNAT_FOREIGN_PACKET_H
#define GWNAT_FOREIGN_PACKET_H

#include <netinet/tcp.h>

#include "foreign/value.h"

/* One kind of connection, at one hook. */
struct setting {
	uint32_t kind; /* one bit */
	bool tracked; /* conntrack has seen the packet by now */
};

bool setting_is_ipv6(const struct setting *setting);
uint8_t setting_protocol(const struct setting *setting);
/* The bit that "ct state" gives. */
uint32_t setting_state(const struct setting *setting);

#define LOAD_MAX 16

/* TCP's flags that the module looks at, and how a fast packet has them. */
#define FAST_TCP_FLAGS_KNOWN (TH_SYN | TH_FIN | TH_RST | TH_ACK)
#define FAST_TCP_FLAGS TH_ACK

/* Each fills in what a load would give. @base is of enum nft_payload_bases. */
void load_payload(struct cell *cells, const struct setting *setting, uint32_t base, uint32_t offset,
		  size_t length);
/* These two fill up to LOAD_MAX cells. */
void load_meta(struct cell *cells, const struct setting *setting, uint32_t key);
void load_ct(struct cell *cells, const struct setting *setting, uint32_t key);

#endif
