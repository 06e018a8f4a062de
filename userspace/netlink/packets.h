/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_PACKETS_H
#define GWNAT_NETLINK_PACKETS_H

/* Packets that a rule hands over: held in a queue, or copied to a log group. */
#include "netlink/socket.h"

struct handed_packet {
	const uint8_t *bytes; /* from the IP header on */
	size_t length;
	unsigned int arrival, departure; /* interfaces; the first is 0 for this host's own */
};

/* Returns whether a held packet may go on. */
typedef bool packet_fn(const struct handed_packet *packet, void *context);

/* While the queue is full, packets pass it by. Call netlink_close() even if these fail. */
int packets_open_queue(struct netlink *netlink, uint16_t number);
int packets_open_log(struct netlink *netlink, uint16_t group);
/* Reads one buffer, if one is waiting, and returns whether there was one. */
bool packets_read(struct netlink *netlink, packet_fn *receive, void *context);

#endif
