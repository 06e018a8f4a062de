// SPDX-License-Identifier: GPL-2.0
/*
 * Those programs filter and translate for their guests themselves. They ask for a zone only where
 * they find firewalld, and not all of them ask again after a reload.
 */
#include "ruleset/guests.h"

#include <netinet/in.h>

#include "model/way_out.h"
#include "model/zone.h"
#include "ruleset/rule.h"

#define SET_GUESTS "guest-bridges"

static const struct port_range dns_and_dhcp[] = {
	{ IPPROTO_UDP, 53, 53 },
	{ IPPROTO_TCP, 53, 53 },
	{ IPPROTO_UDP, 67, 67 },
	{ IPPROTO_UDP, 547, 547 },
};

static bool has_default_route(const struct compiler *c, const struct link *link)
{
	const struct interface_names *routed = &c->options->default_routes;

	for (size_t i = 0; i < routed->count; i++)
		if (streq(routed->list[i], link->name))
			return true;
	return false;
}

/* NULL if the host has none. */
static const struct set *guest_bridges(struct compiler *c)
{
	struct set *set = set_find(c->ruleset, SET_GUESTS);

	if (set)
		return set;
	links_for_each(link, &c->options->links)
	{
		struct element element = interface_element(link->name);

		if (!link_is_guest_bridge(&c->options->links, link) ||
		    zone_binding(&c->interfaces, link->name) || has_default_route(c, link))
			continue;
		if (!set)
			set = set_new(c->ruleset, FIELD_IIFNAME, 0, SET_GUESTS);
		set_add(set, &element);
	}
	if (set)
		set_normalise(set);
	return set;
}

static bool has_allow_list(const struct compiler *c, const struct object *zone)
{
	for (size_t i = 0; i < c->uplinks.count; i++)
		if (allow_list_between(c->model, zone, c->zones[c->uplinks.positions[i]]))
			return true;
	return false;
}

static void accept_guests(struct compiler *c, struct chain *chain, const struct port_range *ports,
			  const char *note)
{
	struct rule *r = rule_add(chain);

	r->origin = (struct origin){ .note = note };
	match_set(r, FIELD_IIFNAME, guest_bridges(c));
	if (ports)
		match_ports(r, SIDE_DESTINATION, ports);
	then_accept(r);
}

void compile_guests(struct compiler *c, enum hook hook, const struct object *zone,
		    struct chain *ending)
{
	if (zone != c->zones[c->default_zone] || (hook != HOOK_INPUT && hook != HOOK_FORWARD) ||
	    !guest_bridges(c))
		return;
	if (hook == HOOK_FORWARD && !has_allow_list(c, zone))
		accept_guests(
			c, ending, NULL,
			"containers and virtual machines may pass while no zone binds their bridge");
	for (size_t i = 0; hook == HOOK_INPUT && i < ARRAY_SIZE(dns_and_dhcp); i++)
		accept_guests(
			c, ending, &dns_and_dhcp[i],
			"containers and virtual machines may use DNS and DHCP while no zone binds their bridge");
}
