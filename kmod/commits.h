/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_COMMITS_H
#define _GWNAT_COMMITS_H

#include "gateway.h"

/* Its new rules are in force, but the chains that it deletes may still be hooked. */
static inline bool gwnat_commit_is_under_way(const struct gwnat_gateway *gw)
{
	/* Whoever sees the event's cursor must also see its count. */
	return smp_load_acquire(&gw->announced_cursor) != READ_ONCE(gw->net->nft.gencursor);
}

int gwnat_commits_listen(struct gwnat_gateway *gw);
void gwnat_commits_stop(struct gwnat_gateway *gw);

#endif /* _GWNAT_COMMITS_H */
