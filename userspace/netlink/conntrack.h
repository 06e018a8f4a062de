/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_CONNTRACK_H
#define GWNAT_NETLINK_CONNTRACK_H

#include "base/util.h"
#include "net/address.h"
#include "netlink/dump.h"

/* One entry of the kernel's connection table. */
struct conntrack_entry {
	const struct nlmsghdr *message; /* valid only while the entry is being received */
	uint64_t key; /* tells it from every other */
	uint32_t status, mark;
	uint8_t protocol;
	bool closed; /* TCP's ends are done with it, and it waits for its timeout */
	bool destroyed; /* this is the event of its end */
	/* Of the first packet, and of an answer, as each arrives. */
	struct endpoint source, destination, reply_source, reply_destination;
	uint16_t echo_id, reply_echo_id; /* a ping has these, and no ports */
	uint64_t bytes, reply_bytes;
	uint64_t start_usec, stop_usec; /* since 1970; 0 if unknown */
};

typedef void conntrack_fn(const struct conntrack_entry *entry, void *context);

/* The kernel's ID has only 32 bits, so a few of 250,000 entries share one. */
uint64_t conntrack_key(uint32_t id, const struct endpoint *source,
		       const struct endpoint *destination);

/*
 * The table is read a part at a time, as by dump_continue(). An entry may come twice. From
 * Linux 5.15 on, none comes that has a bit of @unwanted_status.
 */
int conntrack_dump_open(struct dump *dump, uint32_t unwanted_status);
int conntrack_dump_continue(struct dump *dump, conntrack_fn *receive, void *context);

int conntrack_delete(struct netlink *netlink, const struct conntrack_entry *entry);
int conntrack_add_mark(struct netlink *netlink, const struct conntrack_entry *entry, uint32_t bits);

/* The kernel drops what does not fit the socket, rather than hold entries back for us. */
int conntrack_watch_open(struct netlink *watch);
int conntrack_watch_choose(struct netlink *watch, bool starts, bool ends);
/* Reads one event. Returns false if none was waiting. */
bool conntrack_watch_read(struct netlink *watch, conntrack_fn *receive, void *context);
/* How many events the kernel has dropped since the socket was opened. */
uint32_t conntrack_watch_losses(const struct netlink *watch);

#endif
