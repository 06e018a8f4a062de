// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel has no rp_filter for IPv6. An interface is outside if its zone masquerades or a
 * default route leaves by it. Routes may be asymmetric among those, and among the others.
 */
#include "ruleset/reverse_path.h"

#include <netinet/icmp6.h>
#include <linux/rtnetlink.h>

#include "model/uplinks.h"
#include "model/zone.h"
#include "ruleset/deny.h"
#include "ruleset/dispatch.h"
#include "ruleset/rule.h"

#define CHECK "reverse-path"
#define OUTSIDE CHECK "/outside"
#define DHCPV6_CLIENT_PORT 546
#define PUBLIC_ADDRESSES_MAX 4

static const struct counter forged = {
	"forged_ipv6", "IPv6 packets from outside whose source is not there, which were dropped."
};

static const struct prefix link_local = { .family = AF_INET6,
					  .length = 10,
					  .address = { 0xfe, 0x80 } };
static const struct verdict pass = { VERDICT_RETURN, NULL };

/* These come before any route does, and are never forwarded. */
static void pass_link_setup(struct chain *chain)
{
	const struct port_range dhcp = { IPPROTO_UDP, DHCPV6_CLIENT_PORT, DHCPV6_CLIENT_PORT };
	struct rule *r = rule_add(chain);
	struct step *types;

	match_prefix(r, SIDE_SOURCE, &link_local);
	then_verdict(r, pass);

	r = rule_add(chain);
	match_protocol(r, IPPROTO_ICMPV6);
	types = rule_step(r, STEP_RANGE, FIELD_ICMP_TYPE);
	types->value[0] = ND_ROUTER_SOLICIT;
	types->last[0] = ND_NEIGHBOR_ADVERT;
	match_number(r, FIELD_DESTINATION_TYPE, RTN_UNICAST)->negated = true;
	then_verdict(r, pass);

	r = rule_add(chain);
	match_prefix(r, SIDE_DESTINATION, &link_local);
	match_ports(r, SIDE_DESTINATION, &dhcp);
	then_verdict(r, pass);
}

static struct verdict compile_drop(struct compiler *c)
{
	struct chain *chain = chain_new(c->ruleset, CHECK "/forged");
	struct rule *r;

	chain->origin.note = "it comes from outside, but no route back to its source leads there";
	log_denied(c, chain, 0, &(struct rule){ 0 }, "reverse path", "drop");
	r = rule_add(chain);
	then_count(r, c->ruleset, &forged);
	then_drop(r);
	return (struct verdict){ VERDICT_GOTO, chain };
}

/*
 * Looking up the route back costs as much as all the other rules. A connection that has an uplink's
 * address has left by that uplink, so its answers come from outside.
 */
static void accept_answers(const struct compiler *c, struct chain *chain)
{
	size_t count = 0;

	/* Direct rules see established connections too. */
	if (object_has_any(model_direct(c->model), ITEM_DIRECT_RULE) ||
	    !model_forwards(c->model, AF_INET6))
		return;
	host_addresses_for_each(own, &c->options->addresses) {
		const struct object *zone = zone_in_index(c->model, &c->interfaces, own->interface);
		struct rule *r;

		if (own->address.family != AF_INET6 || prefix_is_link_local(&own->address) ||
		    prefix_is_loopback(&own->address) || !zone_is_uplink(c->model, zone) ||
		    count++ >= PUBLIC_ADDRESSES_MAX)
			continue;
		r = rule_add(chain);
		match_family(r, AF_INET6);
		rule_step(r, STEP_EQUAL, FIELD_CT_DIRECTION)->value[0] = 1;
		memcpy(rule_step(r, STEP_EQUAL, FIELD_CT_REPLY_IP6_DADDR)->value,
		       own->address.address, KEY_SIZE);
		then_accept(r);
	}
}

static struct verdict compile_outside(struct compiler *c)
{
	struct chain *chain = chain_new(c->ruleset, OUTSIDE);
	const struct verdict drop = compile_drop(c);
	struct rule *r = rule_add(chain);

	rule_step(r, STEP_EQUAL, FIELD_ROUTE_BACK)->negated = true;
	then_verdict(r, pass);
	pass_link_setup(chain);
	/* No route gives no name, which would count as an interface of the default zone. */
	r = rule_add(chain);
	match_number(r, FIELD_ROUTE_BACK_ANY, 0);
	then_verdict(r, drop);
	dispatch_by_side(c, chain, FIELD_ROUTE_BACK_NAME, pass, drop);
	return (struct verdict){ VERDICT_GOTO, chain };
}

/* A base chain of its own would cost every IPv4 packet, and so does a rule in forward. */
static struct chain *place_of_check(struct compiler *c, enum hook hook, struct chain *base)
{
	if (c->options->early_route_check)
		return hook == HOOK_INPUT ? early_check_chain(c) : NULL;
	if (hook == HOOK_FORWARD)
		return c->options->forwards_ipv6 || model_forwards(c->model, AF_INET6) ? base :
											 NULL;
	return hook == HOOK_INPUT ? base : NULL;
}

/* NULL if there are several. */
static const char *sole_outside_interface(const struct compiler *c)
{
	const struct interface_names *routed = &c->options->default_routes;
	const struct item *item;

	if (routed->count != 1 || object_masquerades(c->zones[c->default_zone]) ||
	    zone_holds_nodes(c->model, zone_in_index(c->model, &c->interfaces, routed->list[0])))
		return NULL;
	for (size_t i = 0; i < c->zone_count; i++)
		object_for_each(item, c->zones[i], ITEM_INTERFACE)
			if (!streq(item->text, routed->list[0]) && object_masquerades(c->zones[i]))
				return NULL;
	return routed->list[0];
}

void compile_reverse_path(struct compiler *c, enum hook hook, struct chain *base)
{
	struct chain *caller;
	const char *uplink;
	struct rule *r;

	if (!object_number(model_settings(c->model), ITEM_CHECK_UPLINK_SOURCES) ||
	    (!c->uplinks.count && !c->options->default_routes.count))
		return;
	caller = place_of_check(c, hook, base);
	if (!caller)
		return;
	if (hook == HOOK_FORWARD)
		accept_answers(c, base);
	uplink = sole_outside_interface(c);
	if (!chain_find(c->ruleset, OUTSIDE)) {
		const struct verdict outside = compile_outside(c);

		if (!uplink)
			dispatch_by_side(c, chain_new(c->ruleset, CHECK), FIELD_IIFNAME, outside,
					 pass);
	}
	r = rule_add(caller);
	match_family(r, AF_INET6);
	/* This saves each of the nodes' packets a jump. */
	if (uplink)
		match_whole_name(r, FIELD_IIFNAME, uplink);
	then_jump(r, chain_find(c->ruleset, "%s", uplink ? OUTSIDE : CHECK));
}
