/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_LINK_H
#define GWNAT_NETLINK_LINK_H

#include "net/link.h"
#include "netlink/socket.h"

/* Every interface of this host. The caller clears the list, even after an error. */
int links_read(struct netlink *netlink, struct links *links);

#endif
