/* SPDX-License-Identifier: GPL-2.0 */
/* Pings that take a given next hop, whatever the routes say. */
#ifndef GWNAT_GWNATD_HOST_ECHO_H
#define GWNAT_GWNATD_HOST_ECHO_H

#include "net/address.h"

/* All zeroes is closed. Each family's socket opens when it is first needed. */
struct echo {
	struct echo_socket {
		bool open;
		int fd;
	} sockets[2];
	uint16_t id, sequence;
};

struct echo_request {
	unsigned int device;
	struct prefix next_hop, source, target;
	uint64_t token; /* the answer repeats it */
};

/* These two return 0 or a negative errno. */
int echo_open(struct echo *echo, int family);
int echo_send(struct echo *echo, const struct echo_request *request);
/* Takes the answers that have come. */
void echo_collect(struct echo *echo, void (*answered)(uint64_t token, void *context),
		  void *context);
void echo_close(struct echo *echo);

/* A number that nobody can guess, once the kernel has any to give. */
uint64_t echo_token(void);

#endif
