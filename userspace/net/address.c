// SPDX-License-Identifier: GPL-2.0
#include "net/address.h"

#include <arpa/inet.h>

#include "base/util.h"

const char *prefix_text(const struct prefix *prefix, char text[ADDRESS_TEXT_MAX])
{
	inet_ntop(prefix->family, prefix->address, text, ADDRESS_TEXT_MAX);
	if (prefix->length < (prefix->family == AF_INET ? 32 : 128))
		sprintf(strchr(text, '\0'), "/%u", prefix->length);
	return text;
}

const char *address_port_text(const char *address, unsigned int port, char text[ENDPOINT_TEXT_MAX])
{
	if (!port)
		snprintf(text, ENDPOINT_TEXT_MAX, "%s", address);
	else
		snprintf(text, ENDPOINT_TEXT_MAX, strchr(address, ':') ? "[%s]:%u" : "%s:%u",
			 address, port);
	return text;
}

const char *endpoint_text(const struct endpoint *end, char text[ENDPOINT_TEXT_MAX])
{
	char address[ADDRESS_TEXT_MAX];

	return address_port_text(prefix_text(&end->address, address), end->port, text);
}

struct prefix prefix_of_address(int family, const void *address)
{
	struct prefix prefix = { .family = family, .length = 128 };

	if (family != AF_INET6)
		prefix.length = family == AF_INET ? 32 : 48;
	memcpy(prefix.address, address, prefix.length / 8);
	return prefix;
}

struct prefix prefix_shortened(struct prefix prefix, unsigned int length)
{
	for (; prefix.length > length; prefix.length--)
		prefix.address[(prefix.length - 1) / 8] &= ~(0x80 >> (prefix.length - 1) % 8);
	return prefix;
}

bool prefix_contains(const struct prefix *outer, const struct prefix *inner)
{
	size_t bytes = outer->length / 8, bits = outer->length % 8;

	return outer->family == inner->family && outer->length <= inner->length &&
	       !memcmp(outer->address, inner->address, bytes) &&
	       (!bits || !((outer->address[bytes] ^ inner->address[bytes]) >> (8 - bits)));
}

bool prefix_is_unicast(const struct prefix *address)
{
	uint8_t first = address->address[0];

	return address->family == AF_INET ? first && first != 127 && first < 224 :
					    first && first != 0xff;
}

bool prefix_is_private(const struct prefix *address)
{
	static const struct prefix ranges[] = { { AF_INET, 8, { 10 } },
						{ AF_INET, 12, { 172, 16 } },
						{ AF_INET, 16, { 192, 168 } },
						{ AF_INET, 10, { 100, 64 } },
						{ AF_INET6, 7, { 0xfc } } };

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		if (prefix_contains(&ranges[i], address))
			return true;
	return false;
}

bool prefix_is_loopback(const struct prefix *address)
{
	if (address->family == AF_INET)
		return address->address[0] == IN_LOOPBACKNET;
	return !memcmp(address->address, &in6addr_loopback, sizeof(in6addr_loopback));
}

bool prefix_is_link_local(const struct prefix *prefix)
{
	return prefix_contains(&(struct prefix){ AF_INET6, 10, { 0xfe, 0x80 } }, prefix);
}

struct prefix prefix_unmapped(struct prefix prefix)
{
	const struct prefix mapped = { AF_INET6, 96, { [10] = 0xff, 0xff } };

	if (!prefix_contains(&mapped, &prefix))
		return prefix;
	return prefix_shortened(prefix_of_address(AF_INET, prefix.address + mapped.length / 8),
				prefix.length - mapped.length);
}

struct prefix address_within(const struct prefix *network)
{
	struct prefix address = prefix_of_address(network->family, network->address);

	address.address[address.length / 8 - 1] |= network->length < address.length;
	return address;
}
