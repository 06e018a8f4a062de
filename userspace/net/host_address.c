// SPDX-License-Identifier: GPL-2.0
#include "net/host_address.h"

#include "base/util.h"

bool host_has_address(const struct host_addresses *addresses, const struct prefix *address)
{
	host_addresses_for_each(own, addresses)
		if (prefix_equal(&own->address, address))
			return true;
	return false;
}

bool host_is_neighbour_of(const struct host_addresses *addresses, const struct prefix *address,
			  const char *interface)
{
	host_addresses_for_each(own, addresses) {
		struct prefix subnet = prefix_shortened(own->address, own->subnet_length);

		if (prefix_contains(&subnet, address) &&
		    (!interface || streq(interface, own->interface)))
			return true;
	}
	return false;
}
