// SPDX-License-Identifier: GPL-2.0
#include "ruleset/attempts.h"

#include <netinet/in.h>
#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/if_packet.h>

#include "ruleset/dispatch.h"
#include "ruleset/rule.h"

#define ATTEMPTS "attempts"

static struct set *attempts_set(struct compiler *c, int family, unsigned int with_port)
{
	struct set *set = set_new(c->ruleset, address_field(SIDE_SOURCE, family),
				  SET_DYNAMIC | SET_ATTEMPTS | with_port, ATTEMPTS "/%s%s",
				  source_family_name(family), with_port ? "/ports" : "");

	set->timeout = ATTEMPT_SECONDS;
	return set;
}

static void count_family(struct compiler *c, struct chain *ports, struct chain *others, int family)
{
	struct rule *r = rule_add(ports);

	match_family(r, family);
	then_count_by(r, attempts_set(c, family, SET_WITH_PORT));
	r = rule_add(others);
	match_family(r, family);
	then_count_by(r, attempts_set(c, family, 0));
}

static const struct chain *compile_counting(struct compiler *c)
{
	static const uint8_t with_ports[] = { IPPROTO_TCP, IPPROTO_UDP, IPPROTO_SCTP,
					      IPPROTO_DCCP };
	struct chain *chain = chain_new(c->ruleset, ATTEMPTS "/count");
	struct chain *ports = chain_new(c->ruleset, ATTEMPTS "/count/ports");

	for (size_t i = 0; i < ARRAY_SIZE(with_ports); i++) {
		struct rule *r = rule_add(chain);

		match_protocol(r, with_ports[i]);
		then_goto(r, ports);
	}
	count_family(c, ports, chain, AF_INET);
	count_family(c, ports, chain, AF_INET6);
	return chain;
}

/* Scans from outside and broadcasts would fill the sets. */
void note_attempts(struct compiler *c, struct chain *chain)
{
	struct chain *inside = chain_find(c->ruleset, ATTEMPTS);
	struct rule *r = rule_add(chain);

	if (!inside) {
		inside = chain_new(c->ruleset, ATTEMPTS);
		dispatch_to_nodes(c, inside, FIELD_IIFNAME, compile_counting(c));
	}
	match_any_bit(r, FIELD_CT_STATE, NF_CT_STATE_BIT(IP_CT_NEW));
	match_forwarded(r);
	match_packet_type(r, PACKET_HOST);
	then_jump(r, inside);
}
