/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_CONNTRACK_H
#define GWNAT_NETLINK_CONNTRACK_H

#include "netlink/socket.h"

#include <libnetfilter_conntrack/libnetfilter_conntrack.h>

typedef bool conntrack_test_fn(const struct nf_conntrack *ct, void *context);

/* Deletes each connection of the family that @doomed picks. Gives their number, or an error. */
int conntrack_delete_if(int family, conntrack_test_fn *doomed, void *context);

#endif
