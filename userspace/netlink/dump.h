/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A long dump that never makes its reader wait. The kernel fills each part inside the call that
 * asks for it, and may pass over a million entries to do so. A thread therefore makes those calls,
 * and relays the parts through a socket pair.
 */
#ifndef GWNAT_NETLINK_DUMP_H
#define GWNAT_NETLINK_DUMP_H

#include <pthread.h>

#include "base/util.h"
#include "netlink/socket.h"

struct dump {
	int fd; /* readable when a part has come */
	struct netlink netlink;
	struct netlink_request request;
	int relay_fd;
	pthread_t relay;
	bool running;
};

/* Sends the message that is in .request. On failure there is nothing to close. */
int dump_open(struct dump *dump, int bus);
/* Passes on the messages of one part. Gives NETLINK_MORE until the dump has ended. */
int dump_continue(struct dump *dump, netlink_receive_fn *receive, void *context);
void dump_close(struct dump *dump);

#endif
