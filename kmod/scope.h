/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_SCOPE_H
#define _GWNAT_SCOPE_H

#include "uapi/gwnat.h"

#include <linux/netdevice.h>
#include <net/netfilter/nf_conntrack.h>

struct gwnat_scopes {
	u32 count;
	struct gwnat_scope list[GWNAT_SCOPES_MAX];
};

void gwnat_scopes_read(struct gwnat_scopes *scopes, const struct nlattr *array);
bool gwnat_scopes_cover(const struct gwnat_scopes *scopes, const struct nf_conn *ct, int dir,
			const struct net_device *in, const struct net_device *out, bool either_way);

#endif /* _GWNAT_SCOPE_H */
