/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_SOCKET_H
#define GWNAT_NETLINK_SOCKET_H

#include <libmnl/libmnl.h>

#include "base/util.h"

#define NETLINK_REQUEST_SIZE 8704
#define NETLINK_RECEIVE_SIZE 32768
#define NETLINK_MORE 1

/* Functions in this folder return 0 or a negative errno, unless they say otherwise. */

struct netlink {
	struct mnl_socket *socket;
	uint32_t sequence;
	char complaint[256]; /* the kernel's sentence about the last refusal, or empty */
};

struct netlink_request {
	char bytes[NETLINK_REQUEST_SIZE] __attribute__((aligned(MNL_ALIGNTO)));
};

typedef void netlink_receive_fn(const struct nlmsghdr *message, void *context);

int netlink_open(struct netlink *netlink, int bus);
/* Opens a socket that never blocks, and receives a multicast group unless that is 0. */
int netlink_listen(struct netlink *netlink, int bus, int group);
int netlink_subscribe(struct netlink *netlink, int group, bool wanted);
/* @which is SO_SNDBUF or SO_RCVBUF. In a user namespace, the host's maximum holds. */
void netlink_set_buffer(struct netlink *netlink, int which, int size);
void netlink_close(struct netlink *netlink);
int netlink_fd(const struct netlink *netlink);

struct nlmsghdr *netlink_start(struct netlink_request *request, uint16_t type, uint16_t flags);

/*
 * Sends a request and passes each answer to @receive, which may be NULL. A dump that the
 * kernel interrupted is read to its end, and then gives -EINTR.
 */
int netlink_ask(struct netlink *netlink, struct nlmsghdr *request, netlink_receive_fn *receive,
		void *context);

/* netlink_ask() in steps. The third takes what was received elsewhere. All give NETLINK_MORE until it has ended. */
int netlink_send(struct netlink *netlink, struct nlmsghdr *request);
int netlink_continue(struct netlink *netlink, netlink_receive_fn *receive, void *context);
int netlink_take(const void *buffer, int length, netlink_receive_fn *receive, void *context);

/* Reads all that is waiting. Gives the first refusal, or -ENOBUFS if messages were lost. */
int netlink_drain(struct netlink *netlink, netlink_receive_fn *receive, void *context);

/* Words for an error that this socket has just given. */
const char *netlink_strerror(const struct netlink *netlink, int error);

/* Both fill @table, of @max + 1 zeroed slots, by attribute type. */
void netlink_parse(const struct nlmsghdr *message, size_t header, const struct nlattr **table,
		   uint16_t max);
void netlink_parse_nest(const struct nlattr *nest, const struct nlattr **table, uint16_t max);

/* An absent or malformed attribute reads as 0 or "". */
uint64_t netlink_number(const struct nlattr *attribute);
const char *netlink_string(const struct nlattr *attribute);

#endif
