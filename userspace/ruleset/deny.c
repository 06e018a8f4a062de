// SPDX-License-Identifier: GPL-2.0
/* Turning packets away, and counting them. */
#include "ruleset/deny.h"

#include <syslog.h>
#include <linux/if_packet.h>
#include <linux/netfilter/nf_conntrack_common.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "ruleset/attempts.h"
#include "ruleset/dispatch.h"
#include "ruleset/names.h"
#include "ruleset/rule.h"

static const int families[] = { AF_INET, AF_INET6 };

static const struct counter over_limit = {
	"node_limit", "New connections that were rejected because their node was at its limit."
};

static const struct counter invalid_input = {
	"invalid_input", "Packets for this host that fit no connection, and were dropped."
};

static const struct counter invalid_forward = {
	"invalid_forward", "Packets in transit that fit no connection, and were dropped."
};

/* So that a flood cannot fill the disk. */
static const struct rate denied_log_rate = { .count = 20, .seconds = 1, .burst = 100 };

void log_denied(struct compiler *c, struct chain *chain, int order, const struct rule *part,
		const char *owner, const char *action)
{
	static const uint8_t packet_types[] = { [DENIED_UNICAST] = PACKET_HOST,
						[DENIED_BROADCAST] = PACKET_BROADCAST,
						[DENIED_MULTICAST] = PACKET_MULTICAST };
	enum log_denied which = object_number(model_settings(c->model), ITEM_LOG_DENIED);
	struct rich_log log = { .kind = RICH_LOG, .level = LOG_WARNING };
	struct rule *r;

	if (which == DENIED_OFF)
		return;
	snprintf(log.prefix, sizeof(log.prefix), "gwnat: %s: %s: ", owner, action);
	r = rule_add_matching(chain, order, part);
	if (which != DENIED_ALL)
		match_packet_type(r, packet_types[which]);
	match_rate(r, &denied_log_rate);
	then_log(r, &log);
}

static void drop_as_invalid(struct compiler *c, struct chain *chain, const struct rule *part,
			    const struct counter *counter)
{
	struct rule *r;

	log_denied(c, chain, 0, part, "invalid", "drop");
	r = rule_add_matching(chain, 0, part);
	then_count(r, c->ruleset, counter);
	then_drop(r);
}

void drop_invalid_input(struct compiler *c, struct chain *base)
{
	struct rule invalid = { 0 };

	match_any_bit(&invalid, FIELD_CT_STATE, NF_CT_STATE_INVALID_BIT);
	drop_as_invalid(c, base, &invalid, &invalid_input);
	free(invalid.steps);
}

const struct chain *compile_invalid_forward(struct compiler *c)
{
	struct chain *chain = chain_new(c->ruleset, "deny/invalid");

	drop_as_invalid(c, chain, &(struct rule){ 0 }, &invalid_forward);
	return chain;
}

/*
 * Goes to a chain that counts, and returns its empty last rule if the chain is new. A count can
 * fail, so in the denying rule itself it would let the packet through.
 */
static struct rule *count_denial(struct compiler *c, struct rule *rule, const char *action)
{
	struct chain *chain = chain_find(c->ruleset, "deny/%s", action);
	bool is_new = !chain;

	if (is_new) {
		chain = chain_new(c->ruleset, "deny/%s", action);
		then_count_by(rule_add(chain), set_find(c->ruleset, SET_DENIED));
		note_attempts(c, chain);
	}
	/* An answer to an invalid packet could end a sound connection. */
	if (is_new && !streq(action, "drop")) {
		struct rule *r = rule_add(chain);

		match_any_bit(r, FIELD_CT_STATE, NF_CT_STATE_INVALID_BIT);
		then_drop(r);
	}
	then_goto(rule, chain);
	return is_new ? rule_add(chain) : NULL;
}

void deny_by_drop(struct compiler *c, struct rule *rule)
{
	struct rule *last = count_denial(c, rule, "drop");

	if (last)
		then_drop(last);
}

void deny_by_reject(struct compiler *c, struct rule *rule)
{
	struct rule *last = count_denial(c, rule, "reject");

	if (last)
		then_reject(last);
}

void deny_with(struct compiler *c, struct rule *rule, const struct reject_type *type)
{
	char action[32] = "port-unreachable";
	struct rule *last;

	if (type && type->family)
		snprintf(action, sizeof(action), "%s/%d", source_family_name(type->family),
			 type->code);
	last = count_denial(c, rule, type && type->code < 0 ? "tcp-reset" : action);
	if (!last)
		return;
	if (type && type->code < 0)
		match_protocol(last, IPPROTO_TCP);
	then_reject_with(last, type);
}

/* NULL if the zone has none. */
static struct chain *compile_node_limit(struct compiler *c, const struct object *zone)
{
	int limit = object_number(zone, ITEM_NODE_LIMIT);
	struct chain *chain;

	if (!limit)
		return NULL;
	chain = chain_new(c->ruleset, "forward/zone/%s/limit", zone->name);
	chain->origin = (struct origin){ zone, object_find(zone, ITEM_NODE_LIMIT, NULL), NULL };
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		struct rule *r = rule_add(chain);

		/* An element keeps the limit that it was made with. */
		match_over_limit(r,
				 set_new(c->ruleset, address_field(SIDE_SOURCE, families[i]),
					 SET_DYNAMIC, "zone/%s/limit/%d/%s", zone->name, limit,
					 source_family_name(families[i])),
				 limit);
		then_count(r, c->ruleset, &over_limit);
		deny_by_reject(c, r);
	}
	return chain;
}

void compile_node_limits(struct compiler *c, struct chain *base)
{
	struct verdict *verdicts = xzalloc(c->zone_count * sizeof(*verdicts));
	bool any = false;

	for (size_t i = 0; i < c->zone_count; i++) {
		const struct chain *limit = compile_node_limit(c, c->zones[i]);

		verdicts[i] = (struct verdict){ limit ? VERDICT_GOTO : VERDICT_RETURN, limit };
		any |= limit != NULL;
	}
	if (any) {
		struct chain *limits = chain_new(c->ruleset, "%s/limits", base->name);
		struct rule *r = rule_add(base);

		match_any_bit(r, FIELD_CT_STATE, NF_CT_STATE_BIT(IP_CT_NEW));
		/* Every packet of an unanswered flow is new, and only the first is judged. */
		match_any_bit(r, FIELD_CT_STATUS, IPS_CONFIRMED | IPS_DST_NAT)->negated = false;
		then_jump(r, limits);
		dispatch_to_zones(c, limits, SIDE_SOURCE, verdicts, verdicts);
	}
	free(verdicts);
}

/* Conntrack would pick a deleted TCP connection up again in mid-stream. */
void compile_killed_nodes(struct compiler *c, struct chain *base)
{
	for (size_t i = 0; c->options->killed_count && i < ARRAY_SIZE(families); i++) {
		struct set *set = set_new(c->ruleset, address_field(SIDE_SOURCE, families[i]), 0,
					  "killed/%s", source_family_name(families[i]));

		for (size_t n = 0; n < c->options->killed_count; n++) {
			struct element element = prefix_element(&c->options->killed[n]);

			if (c->options->killed[n].family == families[i])
				set_add(set, &element);
		}
		set_normalise(set);
		for (enum side side = SIDE_SOURCE; set->count && side <= SIDE_DESTINATION; side++) {
			struct rule *r = rule_add(base);

			match_any_bit(r, FIELD_CT_STATE, NF_CT_STATE_BIT(IP_CT_NEW));
			match_tcp_flag(r, TH_SYN)->negated = false;
			match_set(r, address_field(side, families[i]), set);
			deny_with(c, r, reject_type_named("tcp-reset", families[i]));
		}
	}
}
