/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module grants leases only under a ruleset that the daemon has judged. This tells it which
 * connections must stay slow, after each commit of any program.
 */
#ifndef GWNAT_GWNATD_APPLY_APPROVAL_H
#define GWNAT_GWNATD_APPLY_APPROVAL_H

#include <systemd/sd-event.h>

#include "base/timer.h"
#include "foreign/judgement.h"
#include "gwnatd/host/host.h"
#include "gwnatd/host/watchers.h"
#include "ruleset/ruleset.h"

struct approval {
	struct host *host;
	struct watchers *watchers;
	struct judgement of_nftables; /* other programs' tables */
	uint32_t generation; /* nftables', for which that holds; 0 if it is for none */
	struct scopes own; /* for the limits and logs of gwnat's own rules */
	struct judgement whole; /* both, and legacy iptables */
	uint64_t ruleset; /* as the module numbers the one that it has accepted */
	struct timer check;
};

void approval_init(struct approval *approval, sd_event *loop, struct host *host,
		   struct watchers *watchers);
void approval_uninit(struct approval *approval);
/* gwnat's own commit leaves the other tables as they were judged. */
void approval_note_own_commit(struct approval *approval, const struct ruleset *own);
/* @foreign_commit says that another program's may have come since the last time. */
void approval_apply(struct approval *approval, bool foreign_commit);

#endif
