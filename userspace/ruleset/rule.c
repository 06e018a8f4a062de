// SPDX-License-Identifier: GPL-2.0
#include "ruleset/rule.h"

#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <net/if_arp.h>
#include <netinet/tcp.h>

#include "model/address_syntax.h"

enum field interface_field(enum side side)
{
	return side == SIDE_SOURCE ? FIELD_IIFNAME : FIELD_OIFNAME;
}

enum field address_field(enum side side, int family)
{
	if (family == AF_INET)
		return side == SIDE_SOURCE ? FIELD_IP_SADDR : FIELD_IP_DADDR;
	if (family == AF_INET6)
		return side == SIDE_SOURCE ? FIELD_IP6_SADDR : FIELD_IP6_DADDR;
	return FIELD_ETHER_SADDR;
}

struct element prefix_element(const struct prefix *prefix)
{
	size_t size = field_sizes[address_field(SIDE_SOURCE, prefix->family)];
	struct element element = { 0 };

	memcpy(element.first, prefix->address, size);
	memcpy(element.last, prefix->address, size);
	for (size_t i = prefix->length / 8; i < size; i++)
		element.last[i] |= i == prefix->length / 8 ? 0xff >> (prefix->length % 8) : 0xff;
	return element;
}

struct element interface_element(const char *name)
{
	struct element element = { 0 };

	memcpy(element.first, name, strnlen(name, KEY_SIZE - 1));
	memcpy(element.last, element.first, KEY_SIZE);
	return element;
}

struct element ports_element(const struct port_range *ports)
{
	return (struct element){
		.first = { ports->first >> 8, ports->first & 0xff },
		.last = { ports->last >> 8, ports->last & 0xff },
	};
}

struct step *rule_step(struct rule *rule, enum step_kind kind, enum field field)
{
	struct step *step = array_push(rule->steps, rule->count);

	*step = (struct step){ .kind = kind, .field = field, .length = field_sizes[field] };
	return step;
}

static struct step *match_equal(struct rule *rule, enum field field, const void *value)
{
	struct step *step = rule_step(rule, STEP_EQUAL, field);

	memcpy(step->value, value, step->length);
	return step;
}

void match_family(struct rule *rule, int family)
{
	uint8_t nfproto = family == AF_INET ? NFPROTO_IPV4 : NFPROTO_IPV6;

	if (!rule->family)
		match_equal(rule, FIELD_NFPROTO, &nfproto);
	else if (rule->family != family)
		rule->impossible = true;
	rule->family = family;
}

void rule_extend(struct rule *rule, const struct rule *part)
{
	rule->impossible |= part->impossible;
	for (size_t i = 0; i < part->count; i++) {
		if (part->steps[i].field == FIELD_NFPROTO)
			match_family(rule, part->family);
		else if (part->steps[i].field == FIELD_L4PROTO && !part->steps[i].negated)
			match_protocol(rule, part->protocol - 1);
		else
			*array_push(rule->steps, rule->count) = part->steps[i];
	}
}

struct rule *rule_add_matching(struct chain *chain, int order, const struct rule *part)
{
	struct rule *rule = rule_add_ordered(chain, order);

	rule_extend(rule, part);
	return rule;
}

static void require_header(struct rule *rule, enum field field)
{
	const uint16_t ethernet = ARPHRD_ETHER;

	if (field == FIELD_IP_SADDR || field == FIELD_IP_DADDR)
		match_family(rule, AF_INET);
	else if (field == FIELD_IP6_SADDR || field == FIELD_IP6_DADDR)
		match_family(rule, AF_INET6);
	else if (field == FIELD_ETHER_SADDR || field == FIELD_ETHER_DADDR)
		match_equal(rule, FIELD_IIFTYPE, &ethernet);
}

struct step *match_interface(struct rule *rule, enum side side, const char *name)
{
	return match_interface_in(rule, interface_field(side), name);
}

struct step *match_interface_in(struct rule *rule, enum field field, const char *name)
{
	/* A bare wildcard would compare no bytes; a name that none can have does as well. */
	bool every = streq(name, "+");
	struct element key = interface_element(every ? "/" : name);
	struct step *step = match_equal(rule, field, key.first);

	if (every)
		step->negated = true;
	else if (interface_is_wildcard(name))
		step->length = strlen(name) - 1;
	return step;
}

void match_whole_name(struct rule *rule, enum field field, const char *name)
{
	match_equal(rule, field, interface_element(name).first);
}

struct step *match_prefix(struct rule *rule, enum side side, const struct prefix *prefix)
{
	enum field field = address_field(side, prefix->family);
	struct element range = prefix_element(prefix);
	struct step *step;

	require_header(rule, field);
	step = match_equal(rule, field, range.first);
	if (prefix->length < 8 * step->length) {
		step->kind = STEP_MASKED;
		for (size_t i = 0; i < step->length; i++)
			step->mask[i] = ~(range.first[i] ^ range.last[i]);
	}
	return step;
}

void match_protocol(struct rule *rule, uint8_t protocol)
{
	if (!rule->protocol)
		match_equal(rule, FIELD_L4PROTO, &protocol);
	else if (rule->protocol != protocol + 1)
		rule->impossible = true;
	rule->protocol = protocol + 1;
}

struct step *match_ports(struct rule *rule, enum side side, const struct port_range *ports)
{
	struct element range = ports_element(ports);
	struct step *step;

	match_protocol(rule, ports->protocol);
	step = match_equal(rule, side == SIDE_SOURCE ? FIELD_SPORT : FIELD_DPORT, range.first);
	if (ports->first != ports->last) {
		step->kind = STEP_RANGE;
		memcpy(step->last, range.last, KEY_SIZE);
	}
	return step;
}

struct step *match_set(struct rule *rule, enum field field, const struct set *set)
{
	struct step *step;

	require_header(rule, field);
	step = rule_step(rule, STEP_IN_SET, field);
	step->set = set;
	return step;
}

void match_icmp(struct rule *rule, int family, const struct icmp_type *icmp)
{
	const struct icmp_message *message = icmp_message(icmp, family);

	if (!message) {
		rule->impossible = true;
		return;
	}
	match_family(rule, family);
	match_protocol(rule, family == AF_INET ? IPPROTO_ICMP : IPPROTO_ICMPV6);
	match_equal(rule, FIELD_ICMP_TYPE, &(uint8_t){ message->type });
	if (message->code >= 0)
		match_equal(rule, FIELD_ICMP_CODE, &(uint8_t){ message->code });
}

struct step *match_number(struct rule *rule, enum field field, uint32_t number)
{
	return match_equal(rule, field, &number);
}

void match_packet_type(struct rule *rule, uint8_t type)
{
	match_equal(rule, FIELD_PACKET_TYPE, &type);
}

void match_forwarded(struct rule *rule)
{
	rule_step(rule, STEP_EQUAL, FIELD_IIF)->negated = true;
}

void match_rate(struct rule *rule, const struct rate *rate)
{
	if (rate->count)
		rule_step(rule, STEP_RATE, 0)->rate = *rate;
}

struct step *match_any_bit(struct rule *rule, enum field field, uint32_t bits)
{
	struct step *step = match_bits(rule, field, bits, 0);

	step->negated = true;
	return step;
}

struct step *match_bits(struct rule *rule, enum field field, uint32_t mask, uint32_t value)
{
	struct step *step = rule_step(rule, STEP_MASKED, field);

	memcpy(step->mask, &mask, sizeof(mask));
	memcpy(step->value, &value, sizeof(value));
	return step;
}

struct step *match_tcp_flag(struct rule *rule, uint8_t flag)
{
	struct step *step;

	match_protocol(rule, IPPROTO_TCP);
	step = rule_step(rule, STEP_MASKED, FIELD_TCP_FLAGS);
	step->mask[0] = flag;
	step->negated = true;
	return step;
}

void match_over_limit(struct rule *rule, const struct set *set, uint32_t connections)
{
	struct step *step = match_set(rule, set->key, set);

	step->kind = STEP_OVER_LIMIT;
	memcpy(step->value, &connections, sizeof(connections));
}

void match_no_route_back(struct rule *rule)
{
	rule_step(rule, STEP_EQUAL, FIELD_ROUTE_BACK);
}

void rule_replace_field(struct rule *rule, enum field old, enum field new)
{
	for (size_t i = 0; i < rule->count; i++)
		if (rule->steps[i].field == old && step_reads_field(&rule->steps[i]))
			rule->steps[i].field = new;
}

bool rule_reads(const struct rule *rule, enum field field)
{
	for (size_t i = 0; i < rule->count; i++)
		if (rule->steps[i].field == field && step_reads_field(&rule->steps[i]))
			return true;
	return false;
}

bool rule_has_step(const struct rule *rule, enum step_kind kind)
{
	for (size_t i = 0; i < rule->count; i++)
		if (rule->steps[i].kind == kind)
			return true;
	return false;
}

void then_count(struct rule *rule, struct ruleset *ruleset, const struct counter *counter)
{
	if (!dict_get(&ruleset->counters, counter->name))
		dict_add(&ruleset->counters, counter->name, (void *)counter);
	rule_step(rule, STEP_COUNT, 0)->name = counter->name;
}

void then_count_by(struct rule *rule, const struct set *set)
{
	rule_step(rule, STEP_COUNT_BY, set->key)->set = set;
}

void then_dispatch(struct rule *rule, const struct set *map)
{
	match_set(rule, map->key, map)->kind = STEP_DISPATCH;
}

void then_verdict(struct rule *rule, struct verdict verdict)
{
	rule_step(rule, STEP_VERDICT, 0)->verdict = verdict;
}

void then_accept(struct rule *rule)
{
	then_verdict(rule, (struct verdict){ VERDICT_ACCEPT, NULL });
}

void then_drop(struct rule *rule)
{
	then_verdict(rule, (struct verdict){ VERDICT_DROP, NULL });
}

void then_reject(struct rule *rule)
{
	rule_step(rule, STEP_REJECT, 0)->reject.code = NFT_REJECT_ICMPX_ADMIN_PROHIBITED;
}

void then_reject_with(struct rule *rule, const struct reject_type *type)
{
	rule_step(rule, STEP_REJECT, 0)->reject =
		type ? *type : (struct reject_type){ .code = NFT_REJECT_ICMPX_PORT_UNREACH };
}

void then_log(struct rule *rule, const struct rich_log *log)
{
	rule_step(rule, STEP_LOG, 0)->log = *log;
}

void then_assign(struct rule *rule, enum field field, uint32_t kept, uint32_t flipped)
{
	struct step *step = rule_step(rule, STEP_ASSIGN, field);

	memcpy(step->mask, &kept, sizeof(kept));
	memcpy(step->value, &flipped, sizeof(flipped));
}

void then_take_turn(struct rule *rule, uint32_t first, uint32_t count)
{
	struct step *step = rule_step(rule, STEP_TAKE_TURN, FIELD_PRIORITY);

	step->turns.first = first;
	step->turns.count = count;
}

void then_clamp_mss(struct rule *rule, uint16_t mss)
{
	match_tcp_flag(rule, TH_SYN);
	rule_step(rule, STEP_CLAMP_MSS, 0)->mss = mss;
}

void then_help(struct rule *rule, struct ruleset *ruleset, const struct helper *helper)
{
	if (!dict_get(&ruleset->helpers, helper->object_name))
		dict_add(&ruleset->helpers, helper->object_name, (void *)helper);
	rule_step(rule, STEP_HELP, 0)->name = helper->object_name;
}

void then_translate(struct rule *rule, const struct translation *translation)
{
	rule_step(rule, STEP_TRANSLATE, 0)->translation = *translation;
}

void then_masquerade(struct rule *rule)
{
	rule_step(rule, STEP_MASQUERADE, 0);
}

void then_goto(struct rule *rule, const struct chain *chain)
{
	then_verdict(rule, (struct verdict){ VERDICT_GOTO, chain });
}

void then_jump(struct rule *rule, const struct chain *chain)
{
	then_verdict(rule, (struct verdict){ VERDICT_JUMP, chain });
}
