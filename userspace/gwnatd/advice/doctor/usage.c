// SPDX-License-Identifier: GPL-2.0
/* Translation keeps a source port within its range. */
#include "gwnatd/advice/doctor/usage.h"

static uint32_t ports_beside(uint16_t port)
{
	if (port < 512)
		return 511;
	return port < 1024 ? 1023 - 600 + 1 : 65535 - 1023;
}

static void note_port(struct usage *usage, const struct connection *c)
{
	uint32_t size = ports_beside(c->node.port);
	uint64_t parts[] = { hash_bytes(&c->public.address, sizeof(c->public.address)),
			     hash_bytes(&c->remote.address, sizeof(c->remote.address)),
			     c->remote.port, c->protocol, size };
	uint32_t used = tally_add(&usage->pools, hash_bytes(parts, sizeof(parts)));

	if ((uint64_t)used * usage->fullest.size >= (uint64_t)usage->fullest.used * size)
		usage->fullest = (struct port_pool){ *c, used, size };
}

void usage_note(struct usage *usage, const struct host *host, const struct connection *c)
{
	const struct prefix *node = &c->node.address;

	if (c->translated && !c->inbound && c->node.port)
		note_port(usage, c);
	if (tally_add(&usage->nodes, hash_bytes(node, sizeof(*node))) == 1)
		usage->neighbours[node->family == AF_INET6] +=
			host_is_neighbour_of(&host->addresses, node, NULL);
}

void usage_clear(struct usage *usage)
{
	tally_clear(&usage->pools);
	tally_clear(&usage->nodes);
}
