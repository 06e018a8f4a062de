/* SPDX-License-Identifier: GPL-2.0 */
/* Finds out whose rules translate what this host forwards. */
#ifndef GWNAT_NETLINK_NFT_TRANSLATORS_H
#define GWNAT_NETLINK_NFT_TRANSLATORS_H

#include "net/route.h"
#include "netlink/socket.h"

struct translators {
	bool has_own_rules; /* of any kind */
	bool gwnat; /* it translates sources */
	/*
	 * firewalld translates anything, for which it switches forwarding on; or another table
	 * translates the sources of what leaves by an uplink. Docker's and libvirt's do not count.
	 */
	bool other;
};

int nft_find_translators(struct netlink *netlink, int family, const struct interface_names *uplinks,
			 struct translators *found);

#endif
