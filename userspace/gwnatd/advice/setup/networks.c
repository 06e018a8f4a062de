// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/setup/networks.h"

const char *network_name(const struct network *network, char text[ADDRESS_TEXT_MAX])
{
	return is_subnet(network) ? prefix_text(&network->subnet, text) : network->interface;
}

struct network *network_of(const struct networks *networks, const char *interface)
{
	networks_for_each(network, networks)
		if (!is_subnet(network) && streq(network->interface, interface))
			return network;
	return NULL;
}

const struct network *network_with_role(const struct networks *networks, enum role role)
{
	networks_for_each(network, networks)
		if (!is_subnet(network) && network->role == role)
			return network;
	return NULL;
}

enum role role_of(const struct networks *networks, const char *interface)
{
	const struct network *network = network_of(networks, interface);

	return network ? network->role : ROLE_LEAVE;
}

json_t *networks_to_json(const struct networks *networks, const struct host *host)
{
	json_t *list = json_array();
	char text[ADDRESS_TEXT_MAX];

	networks_for_each(network, networks) {
		json_t *addresses = json_array();

		host_addresses_for_each(own, &host->addresses)
			if (streq(own->interface, network->interface) &&
			    (!is_subnet(network) ||
			     prefix_contains(&network->subnet, &own->address)) &&
			    !prefix_is_link_local(&own->address))
				json_array_append_new(addresses,
						      json_sprintf("%s/%u",
								   prefix_text(&own->address, text),
								   own->subnet_length));
		json_array_append_new(
			list, json_pack("{s:s, s:s*, s:o, s:s, s:b, s:b}", "interface",
					network->interface, "subnet",
					is_subnet(network) ? network_name(network, text) : NULL,
					"addresses", addresses, "role", roles[network->role].name,
					"given", network->is_given, "shared", network->is_shared));
	}
	return list;
}
