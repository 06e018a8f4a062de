// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/accounting.h"

#include "gwnatd/apply/sysctls.h"
#include "model/ha.h"
#include "model/zone.h"

#define ACCOUNTING "net/netfilter/nf_conntrack_acct"
#define TIMESTAMPS "net/netfilter/nf_conntrack_timestamp"
/* By default, a connection made while nobody listens never reports its end. */
#define EVENTS "net/netfilter/nf_conntrack_events"

struct needs {
	bool accounting, logging, events;
};

static struct needs needs_of(const struct model *model)
{
	const struct object *settings = model_settings(model);
	bool forwards = model_forwards(model, AF_INET) || model_forwards(model, AF_INET6);
	struct needs needs = { .accounting =
				       forwards && object_number(settings, ITEM_NODE_ACCOUNTING),
			       .logging = object_number(settings, ITEM_NAT_LOG) };

	/* conntrackd needs them too, and may start later. */
	needs.events = needs.accounting || needs.logging || ha_is_on(model_ha(model));
	return needs;
}

static void switch_to(struct kept_file *sysctls, struct watchers *watchers, const char *name,
		      bool was, bool is)
{
	if (is) {
		sysctl_change(sysctls, name, 1);
		watchers_follow_sysctl(watchers, name);
	} else if (was) {
		sysctl_restore(sysctls, name);
	}
}

void accounting_apply(struct tracking *tracking, struct kept_file *sysctls,
		      struct watchers *watchers, const struct model *before,
		      const struct model *after)
{
	struct needs was = before ? needs_of(before) : (struct needs){ 0 }, is = needs_of(after);

	switch_to(sysctls, watchers, EVENTS, was.events, is.events);
	switch_to(sysctls, watchers, ACCOUNTING, was.accounting || was.logging,
		  is.accounting || is.logging);
	switch_to(sysctls, watchers, TIMESTAMPS, was.logging, is.logging);
	tracking_choose(tracking, is.accounting, is.logging);
}
