/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_DNS_RESOLVERS_H
#define GWNAT_GWNATD_DNS_RESOLVERS_H

/* Whose answers count. */
#include "gwnatd/host/host.h"
#include "model/model.h"
#include "net/address_list.h"
#include "netlink/packets.h"

struct resolvers {
	struct host *host;
	struct address_list trusted;
	struct dict genuine; /* the resolvers and interfaces that were found to go together */
	uint64_t read_at; /* both are good for a second; 0 has them read again */
};

/* Those of the settings, or else those of resolv.conf. The caller clears the list. */
struct address_list resolvers_of(const struct model *model);

/* Whether @packet is this host's own, or really comes from a trusted resolver at @source. */
bool resolvers_trust(struct resolvers *resolvers, const struct model *model,
		     const struct handed_packet *packet, const struct prefix *source);
void resolvers_clear(struct resolvers *resolvers);

#endif
