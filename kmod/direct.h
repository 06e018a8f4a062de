/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_DIRECT_H
#define _GWNAT_DIRECT_H

#include "compat/compat.h"

#include <net/neighbour.h>

#ifdef HAVE_DIRECT
#define GWNAT_DIRECT_BUILT true
bool gwnat_direct_send(struct sk_buff *skb, const struct neighbour *neigh);
#else
#define GWNAT_DIRECT_BUILT false
static inline bool gwnat_direct_send(struct sk_buff *skb, const struct neighbour *neigh)
{
	return false;
}
#endif

#endif /* _GWNAT_DIRECT_H */
