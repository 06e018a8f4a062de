// SPDX-License-Identifier: GPL-2.0
/* The rules of a member of a group. Only a hairpin's depend on who holds the addresses. */
#include "ruleset/ha.h"

#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/rtnetlink.h>
#include <netinet/tcp.h>

#include "model/address_syntax.h"
#include "model/ha.h"
#include "model/protocol_syntax.h"
#include "model/zone.h"
#include "ruleset/names.h"
#include "ruleset/rule.h"

/* Between conntrack and the translation of a reply; and after that of a source. */
#define ARRIVING_PRIORITY (-150)
#define LEAVING_PRIORITY 200

static const int families[] = { AF_INET, AF_INET6 };
static const struct port_range sync_port = { IPPROTO_UDP, SYNC_PORT, NAMES_PORT };

static const struct counter not_held = {
	"ha_not_held", "Packets of a floating address that another gateway holds, and were dropped."
};

static const struct counter unknown_tcp = {
	"ha_unknown_tcp",
	"TCP packets of a floating address whose connection was not known here, and were dropped."
};

static struct parsed value_of(bool (*parse)(const char *input, struct parsed *out),
			      const char *text)
{
	struct parsed parsed = { 0 };

	parse(text, &parsed);
	return parsed;
}

static struct rule *rule_on(struct compiler *c, struct chain *chain, enum side side,
			    enum item_id interface)
{
	struct rule *r = rule_add(chain);

	match_interface(r, side, object_text(model_ha(c->model), interface));
	return r;
}

/* conntrackd believes whoever reaches its port, so even a trusted zone must not. */
void compile_sync_port(struct compiler *c, struct chain *input)
{
	const struct object *ha = model_ha(c->model);
	const struct item *item;
	struct chain *chain;
	struct rule *r;

	if (!ha_is_on(ha))
		return;
	chain = chain_new(c->ruleset, "ha/sync");
	chain->origin.note = "only the group's members, on the sync link, may reach conntrackd";
	object_for_each(item, ha, ITEM_MEMBER) {
		r = rule_on(c, chain, SIDE_SOURCE, ITEM_SYNC);
		match_prefix(r, SIDE_SOURCE, &((const struct member *)item->value.detail)->address);
		then_accept(r);
	}
	then_drop(rule_add(chain));
	r = rule_add(input);
	match_ports(r, SIDE_DESTINATION, &sync_port);
	then_goto(r, chain);
}

void compile_heartbeats(struct compiler *c, struct chain *input)
{
	/* IGMP keeps a switch sending the group's datagrams; gwctl ha pings the members. */
	static const uint8_t on_sync_link[] = { IPPROTO_IGMP, IPPROTO_ICMP };
	struct parsed group = value_of(parse_address, VRRP_GROUP);
	struct rule *r;

	if (!ha_is_on(model_ha(c->model)))
		return;
	input->origin.note = "the group's members need it";
	r = rule_on(c, input, SIDE_SOURCE, ITEM_INSIDE);
	match_prefix(r, SIDE_DESTINATION, &group.value.prefix);
	match_protocol(r, IPPROTO_VRRP_ADVERT);
	then_accept(r);
	for (size_t i = 0; i < ARRAY_SIZE(on_sync_link); i++) {
		r = rule_on(c, input, SIDE_SOURCE, ITEM_SYNC);
		match_protocol(r, on_sync_link[i]);
		then_accept(r);
	}
	input->origin.note = NULL;
}

static void translate_nodes(struct chain *chain, const struct item *item,
			    const struct prefix *nodes, const struct prefix *to)
{
	struct rule *r = rule_add_ordered(chain, -nodes->length);

	r->origin.item = item;
	if (nodes->length)
		match_prefix(r, SIDE_SOURCE, nodes);
	match_family(r, to->family);
	then_translate(r, &(struct translation){ .side = SIDE_SOURCE, .first = *to, .last = *to });
}

static void translate(struct chain *chain, const struct item *item, const struct prefix *to)
{
	const struct share *share = item->value.detail;

	if (share_takes_the_rest(share, to->family))
		translate_nodes(chain, item, &(struct prefix){ 0 }, to);
	for (size_t i = 0; i < share->node_count; i++)
		if (share->nodes[i].family == to->family)
			translate_nodes(chain, item, &share->nodes[i], to);
}

/* A masquerade would have the server answer to this member's own address, which does not move. */
void compile_floating_hairpins(struct compiler *c, struct chain *returns)
{
	const struct object *ha = model_ha(c->model);
	const struct item *item;
	struct chain *chain;
	struct rule *r;

	if (!ha_is_on(ha))
		return;
	chain = chain_new(c->ruleset, "ha/hairpin");
	chain->origin.object = ha;
	object_for_each(item, ha, ITEM_SHARE) {
		for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
			const struct floating_pair *pair =
				share_pair(item->value.detail, families[i]);

			if (pair && !prefix_is_link_local(&pair->inside.address) &&
			    host_has_address(&c->options->addresses, &pair->inside.address))
				translate(chain, item, &pair->inside.address);
		}
	}
	r = rule_on(c, returns, SIDE_SOURCE, ITEM_INSIDE);
	match_interface(r, SIDE_DESTINATION, object_text(ha, ITEM_INSIDE));
	then_jump(r, chain);
}

static void translate_shares(struct compiler *c, struct chain *from, int family)
{
	const struct object *ha = model_ha(c->model);
	struct chain *chain = chain_new(c->ruleset, "ha/shares%s", family == AF_INET ? "" : "6");
	const struct item *item;
	struct rule *r;

	chain->origin.object = ha;
	object_for_each(item, ha, ITEM_SHARE)
		if (share_pair(item->value.detail, family))
			translate(chain, item,
				  &share_pair(item->value.detail, family)->public.address);
	r = rule_on(c, from, SIDE_SOURCE, ITEM_INSIDE);
	match_interface(r, SIDE_DESTINATION, object_text(ha, ITEM_OUTSIDE));
	then_jump(r, chain);
}

void compile_shares(struct compiler *c, struct chain *snat)
{
	if (ha_is_on(model_ha(c->model)))
		translate_shares(c, snat, AF_INET);
}

/* IPv6 is routed unless a rule masquerades it, so a share's address replaces only a masquerade. */
void compile_masquerade(struct compiler *c, struct rule *rule)
{
	struct chain *chain = chain_find(c->ruleset, "ha/masquerade");

	if (rule->family == AF_INET || !ha_has_ipv6(model_ha(c->model))) {
		then_masquerade(rule);
		return;
	}
	if (!chain) {
		chain = chain_new(c->ruleset, "ha/masquerade");
		chain->origin.note = "the masquerade of what is in no share";
		translate_shares(c, chain, AF_INET6);
		then_masquerade(rule_add(chain));
	}
	then_goto(rule, chain);
}

static const struct set *floating_addresses(struct compiler *c, const struct chain *user,
					    enum side side, int family, bool public)
{
	struct set *set = set_new(c->ruleset, address_field(side, family), 0, "%s%s", user->name,
				  family == AF_INET ? "" : "6");
	const struct item *item;

	object_for_each(item, model_ha(c->model), ITEM_SHARE) {
		const struct floating_pair *pair = share_pair(item->value.detail, family);

		if (pair) {
			struct element element = prefix_element(public ? &pair->public.address :
									 &pair->inside.address);

			set_add(set, &element);
		}
	}
	set_normalise(set);
	return set;
}

static size_t family_count(const struct compiler *c)
{
	return ha_has_ipv6(model_ha(c->model)) ? 2 : 1;
}

/* Its copy may be about to arrive. Picked up now, it could get another port, and a reset. */
static void match_unknown_tcp(struct rule *r)
{
	match_any_bit(r, FIELD_CT_STATE, NF_CT_STATE_BIT(IP_CT_NEW));
	match_tcp_flag(r, TH_SYN)->negated = false;
}

static void then_drop_unknown(struct compiler *c, struct rule *r)
{
	then_count(r, c->ruleset, &unknown_tcp);
	then_drop(r);
}

/* What holds for a packet that has a public address at that end. */
static struct chain *guard_address(struct compiler *c, struct chain *base, enum side side)
{
	struct chain *chain = chain_new(c->ruleset, "%s/public", base->name);
	struct rule *r;

	for (size_t i = 0; i < family_count(c); i++) {
		const struct set *publics = floating_addresses(c, chain, side, families[i], true);

		r = rule_on(c, base, side == SIDE_SOURCE ? SIDE_DESTINATION : SIDE_SOURCE,
			    ITEM_OUTSIDE);
		match_set(r, publics->key, publics);
		then_goto(r, chain);
	}

	/* The kernel itself says who holds it, so this is so from the moment that it goes. */
	r = rule_add(chain);
	match_number(r, side == SIDE_SOURCE ? FIELD_SOURCE_TYPE : FIELD_DESTINATION_TYPE, RTN_LOCAL)
		->negated = true;
	then_count(r, c->ruleset, &not_held);
	then_drop(r);

	r = rule_add(chain);
	match_unknown_tcp(r);
	then_drop_unknown(c, r);
	return chain;
}

static void drop_servers_replies(struct compiler *c, struct chain *chain,
				 const struct object *object)
{
	const struct item *item;

	dict_for_each(item, &object->items) {
		const struct port_forward *forward = item_port_forward(item);
		struct port_range ports;
		struct rule *r;

		if (!forward || !forward->to_address.family ||
		    forward->ports.protocol != IPPROTO_TCP)
			continue;
		ports = forward->to_ports.last ? forward->to_ports : forward->ports;
		r = rule_add(chain);
		match_prefix(r, SIDE_SOURCE, &forward->to_address);
		match_ports(r, SIDE_SOURCE, &ports);
		then_drop_unknown(c, r);
	}
}

/* Both ends of a hairpin send to this host. Other clients of the inside address need their reset. */
static void guard_hairpins(struct compiler *c, struct chain *arriving)
{
	struct chain *unknown = chain_new(c->ruleset, "%s/hairpin", arriving->name);
	struct chain *replies = chain_new(c->ruleset, "%s/replies", arriving->name);
	struct rule *r = rule_on(c, arriving, SIDE_SOURCE, ITEM_INSIDE);

	match_unknown_tcp(r);
	then_goto(r, unknown);
	for (size_t i = 0; i < family_count(c); i++) {
		const struct set *publics =
			floating_addresses(c, unknown, SIDE_DESTINATION, families[i], true);
		const struct set *insides =
			floating_addresses(c, replies, SIDE_DESTINATION, families[i], false);

		r = rule_add(unknown);
		match_set(r, publics->key, publics);
		then_drop_unknown(c, r);
		r = rule_add(unknown);
		match_set(r, insides->key, insides);
		then_goto(r, replies);
	}
	for (size_t i = 0; i < c->model->count; i++)
		drop_servers_replies(c, replies, c->model->objects[i]);
}

/* A refusal in that same moment would end the sender's UDP socket. */
static void drop_own_refusal(struct rule *r, int family)
{
	struct parsed refusal = value_of(parse_icmp_type, "communication-prohibited");

	match_number(r, FIELD_IIF, 0);
	match_icmp(r, family, refusal.value.icmp);
	then_drop(r);
}

/* Neither a login user nor a node may speak on the sync link as this member. */
static void guard_sync_link(struct compiler *c, struct chain *leaving)
{
	static const enum field senders[] = { FIELD_IIF, FIELD_UID };

	for (size_t i = 0; i < ARRAY_SIZE(senders); i++) {
		struct rule *r = rule_on(c, leaving, SIDE_DESTINATION, ITEM_SYNC);

		match_ports(r, SIDE_DESTINATION, &sync_port);
		match_number(r, senders[i], 0)->negated = true;
		then_drop(r);
	}
}

void compile_floating_guards(struct compiler *c)
{
	struct chain *arriving, *leaving;

	if (!ha_is_on(model_ha(c->model)))
		return;
	arriving = chain_new(c->ruleset, "ha/arriving");
	arriving->base = (struct attachment){ "filter", NF_INET_PRE_ROUTING, ARRIVING_PRIORITY };
	guard_address(c, arriving, SIDE_DESTINATION);
	if (model_forwards_ports(c->model))
		guard_hairpins(c, arriving);

	leaving = chain_new(c->ruleset, CHAIN_HA_LEAVING);
	leaving->base = (struct attachment){ "filter", NF_INET_POST_ROUTING, LEAVING_PRIORITY };
	guard_sync_link(c, leaving);
	/* That of a routed packet comes from this member's own address. */
	if (ha_has_ipv6(model_ha(c->model)))
		drop_own_refusal(rule_on(c, leaving, SIDE_DESTINATION, ITEM_OUTSIDE), AF_INET6);
	drop_own_refusal(rule_add(guard_address(c, leaving, SIDE_SOURCE)), AF_INET);
}
