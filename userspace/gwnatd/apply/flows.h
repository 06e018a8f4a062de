/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_APPLY_FLOWS_H
#define GWNAT_GWNATD_APPLY_FLOWS_H

#include "gwnatd/apply/return_paths.h"
#include "gwnatd/host/rerouting.h"
#include "net/address_list.h"
#include "netlink/conntrack.h"
#include "ruleset/ruleset.h"

#define EARLIER_RULESETS_MAX 4

/* Tells which of conntrack's entries the rules and routes would no longer make. */
struct flow_judge {
	struct host *host;
	const struct return_paths *return_paths;
	/* Those that entries may stem from. They tell gwnat's translations from other programs'. */
	struct ruleset *earlier[EARLIER_RULESETS_MAX];
	size_t earlier_count;
	struct address_list cut_off; /* those whose TCP connections are not let finish */
	struct rerouting rerouting; /* for a change that is only planned */
	struct known_route *routes;
	bool bridges_meet_rules;
};

/* Takes over @rules, which were in force until now. */
void flow_judge_remember(struct flow_judge *judge, struct ruleset *rules);
/* Until flow_judge_forget(). */
void flow_judge_cut_off(struct flow_judge *judge, const struct address_list *addresses);
/* For the start of a walk: the host may have changed. */
void flow_judge_refresh(struct flow_judge *judge);
/* For when no entry is left that the earlier rules made wrongly. */
void flow_judge_forget(struct flow_judge *judge);

bool flow_is_stale(struct flow_judge *judge, const struct ruleset *rules,
		   const struct conntrack_entry *entry);

#endif
