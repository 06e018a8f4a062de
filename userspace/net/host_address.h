/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NET_HOST_ADDRESS_H
#define GWNAT_NET_HOST_ADDRESS_H

#include <net/if.h>

#include "base/util.h"
#include "net/address.h"

/* One of this host's addresses. */
struct host_address {
	char interface[IFNAMSIZ];
	struct prefix address;
	uint8_t subnet_length;
};

struct host_addresses {
	struct host_address *list;
	size_t count;
};

#define host_addresses_for_each(own, addresses)                    \
	for (const struct host_address *(own) = (addresses)->list; \
	     (own) < (addresses)->list + (addresses)->count; (own)++)

bool host_has_address(const struct host_addresses *addresses, const struct prefix *address);
/* Whether @address lies in one of the host's own networks. A NULL @interface stands for any. */
bool host_is_neighbour_of(const struct host_addresses *addresses, const struct prefix *address,
			  const char *interface);

static inline struct prefix host_address_network(const struct host_address *own)
{
	return prefix_shortened(own->address, own->subnet_length);
}

#endif
