/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_LISTENERS_H
#define GWNAT_NETLINK_LISTENERS_H

#include "base/util.h"
#include "net/address.h"

struct listener {
	struct prefix address; /* of length 0 for any; of family 0 for any of both families */
	unsigned int interface; /* the index of the only one that it hears, or 0 */
	uint8_t protocol;
	uint16_t port;
};

/* This host's listening TCP and unconnected UDP sockets. The caller frees them. */
size_t listeners_read(struct listener **listeners);

#endif
