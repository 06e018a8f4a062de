// SPDX-License-Identifier: GPL-2.0
#include "ruleset/dns.h"

#include <netinet/in.h>
#include <linux/netfilter.h>

#include "model/way_out.h"
#include "model/zone.h"
#include "ruleset/dispatch.h"
#include "ruleset/names.h"
#include "ruleset/policy.h"
#include "ruleset/rule.h"

/* After every filter, so that only an answer which is delivered counts. */
#define ANSWER_PRIORITY 99999

static bool has_names(const struct model *model)
{
	const struct object *set;

	model_for_each(set, model, OBJECT_SET)
		if (object_has_any(set, ITEM_NAME))
			return true;
	return false;
}

static bool has_allow_list(const struct compiler *c)
{
	for (size_t i = 0; i < c->policy_count; i++) {
		const struct object *policy = c->policies[i];

		if (policy_applies_at(policy, HOOK_FORWARD) &&
		    (policy_is_narrowed(policy) || (!streq(policy->name, POLICY_CLUSTER_OUT) &&
						    policy_looks_like_allow_list(policy))))
			return true;
	}
	return false;
}

/* An answer waits only where a set may need it. A copy is enough to name what was denied. */
static const struct chain *compile_delivery(struct compiler *c)
{
	struct chain *chain = NULL;

	if (has_names(c->model)) {
		chain = chain_new(c->ruleset, CHAIN_DNS_QUEUE);
		rule_step(rule_add(chain), STEP_QUEUE, 0)->value[0] = c->options->lacks_nft_queue;
	} else if (has_allow_list(c) && !c->options->lacks_nflog) {
		chain = chain_new(c->ruleset, CHAIN_DNS_COPY);
		then_log(rule_add(chain), &(struct rich_log){ .kind = RICH_NFLOG,
							      .group = DNS_QUEUE,
							      .queue_size = 1 });
	}
	return chain;
}

static void watch_hook(struct compiler *c, const char *name, unsigned int hook,
		       const struct chain *answers)
{
	static const uint8_t protocols[] = { IPPROTO_UDP, IPPROTO_TCP };
	struct chain *base = chain_new(c->ruleset, CHAIN_DNS "/%s", name);

	base->base = (struct attachment){ "filter", hook, ANSWER_PRIORITY };
	for (size_t i = 0; i < ARRAY_SIZE(protocols); i++) {
		struct rule *r = rule_add(base);

		match_ports(r, SIDE_DESTINATION,
			    &(struct port_range){ protocols[i], DNS_PORT, DNS_PORT })
			->field = FIELD_CT_DPORT;
		rule_step(r, STEP_EQUAL, FIELD_CT_DIRECTION)->value[0] = 1;
		match_interface(r, SIDE_DESTINATION, "lo")->negated = true;
		then_goto(r, answers);
	}
}

void compile_dns(struct compiler *c)
{
	const struct chain *delivery = compile_delivery(c);
	struct chain *answers;

	if (!delivery)
		return;
	answers = chain_new(c->ruleset, CHAIN_DNS);
	dispatch_to_nodes(c, answers, FIELD_OIFNAME, delivery);
	watch_hook(c, "forward", NF_INET_FORWARD, answers);
	watch_hook(c, "output", NF_INET_LOCAL_OUT, answers);
}
