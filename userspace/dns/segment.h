/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_DNS_SEGMENT_H
#define GWNAT_DNS_SEGMENT_H

#include "net/address.h"

/* A UDP datagram or a TCP segment. It points into its packet. */
struct segment {
	struct endpoint source, destination;
	uint8_t protocol, tcp_flags;
	uint32_t sequence;
	const uint8_t *data;
	size_t length;
};

/* Returns false unless the IP packet holds one. */
bool segment_parse(struct segment *segment, const uint8_t *packet, size_t length);

#endif
