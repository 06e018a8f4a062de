// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/dropping.h"

#include "base/text.h"
#include "base/warnings.h"
#include "gwnatd/advice/listening.h"
#include "model/way_out.h"
#include "model/zone.h"

struct audience {
	const struct model *model;
	json_t *warnings;
};

/* An interface, and one of the zones that its neighbours are in. */
struct bound_interface {
	const char *interface;
	const struct object *zone;
};

struct bound_interfaces {
	struct bound_interface *list;
	size_t count;
};

char *legacy_chain_fix(const struct legacy_chain *chain)
{
	char *table = shell_word(chain->table), *fix;

	if (chain->refusing_rule)
		fix = xasprintf("%s -t %s -D %s %u", chain->command, table, chain->name,
				chain->refusing_rule);
	else
		fix = xasprintf("%s -t %s -P %s ACCEPT", chain->command, table, chain->name);
	free(table);
	return fix;
}

static void warn(json_t *warnings, const char *chain, const char *family, const char *table,
		 const char *fix)
{
	warnings_add(warnings,
		     "chain %s of table %s %s refuses forwarded packets, even those that gwnat "
		     "accepts; to leave the decision to gwnat, run: %s",
		     chain, family, table, fix);
}

static void warn_of_chain(const struct dropping_chain *chain, void *warnings)
{
	if (!chain->has_exception)
		warn(warnings, chain->name, chain->family, chain->table, chain->fix);
}

static void warn_of_legacy_chain(const struct legacy_chain *chain, void *context)
{
	const struct audience *to = context;
	char *fix;

	if (!chain->drops || !model_forwards(to->model, chain->family))
		return;
	fix = legacy_chain_fix(chain);
	warn(to->warnings, chain->name, chain->command, chain->table, fix);
	free(fix);
}

static void add_interface(struct bound_interfaces *all, const char *interface,
			  const struct object *zone)
{
	for (size_t i = 0; i < all->count; i++)
		if (all->list[i].zone == zone && streq(all->list[i].interface, interface))
			return;
	*array_push(all->list, all->count) = (struct bound_interface){ interface, zone };
}

static void find_interfaces(const struct host *host, const struct model *model,
			    struct bound_interfaces *insides, struct bound_interfaces *uplinks)
{
	host_addresses_for_each(own, &host->addresses) {
		const struct object *zone = zone_of_interface(model, own->interface);
		struct prefix node = neighbour_of(own);

		if (streq(own->interface, "lo") || is_guest_bridge_name(own->interface) ||
		    prefix_is_link_local(&node))
			continue;
		if (object_masquerades(zone)) {
			add_interface(uplinks, own->interface, zone);
			continue;
		}
		zone = zone_of_sender(model, &node, own->interface);
		if (!object_masquerades(zone) &&
		    (zone != zone_default(model) || zone_of_source(model, &node) ||
		     object_find(zone, ITEM_INTERFACE, own->interface)))
			add_interface(insides, own->interface, zone);
	}
}

/* Each inside interface, with each uplink that its nodes may use. The caller frees the list. */
static size_t find_crossings(const struct host *host, const struct model *model,
			     struct crossing **crossings)
{
	struct bound_interfaces insides = { 0 }, uplinks = { 0 };
	size_t count = 0;

	*crossings = NULL;
	find_interfaces(host, model, &insides, &uplinks);
	for (size_t i = 0; i < insides.count; i++) {
		const struct bound_interface *inside = &insides.list[i];

		if (!uplinks.count)
			*array_push(*crossings, count) =
				(struct crossing){ inside->interface, NULL };
		for (size_t u = 0; u < uplinks.count; u++)
			if (way_out_of(model, inside->zone, uplinks.list[u].zone) != WAY_OUT_NONE)
				*array_push(*crossings, count) =
					(struct crossing){ inside->interface,
							   uplinks.list[u].interface };
	}
	free(insides.list);
	free(uplinks.list);
	return count;
}

void find_dropping_chains(const struct facts *facts, const struct model *model,
			  nft_chain_fn *receive, void *context)
{
	bool ipv4 = model_forwards(model, AF_INET), ipv6 = model_forwards(model, AF_INET6);
	struct crossing *crossings;
	struct chain_question question = { .count =
						   find_crossings(facts->host, model, &crossings) };

	question.crossings = crossings;
	if (ipv4 != ipv6)
		question.family = ipv4 ? AF_INET : AF_INET6;
	nft_find_dropping_chains(&facts->host->nft, question, receive, context);
	free(crossings);
}

void warn_of_dropping_chains(const struct facts *facts, const struct model *model, json_t *warnings)
{
	if (!model_forwards(model, AF_INET) && !model_forwards(model, AF_INET6))
		return;
	find_dropping_chains(facts, model, warn_of_chain, warnings);
	legacy_read_chains(warn_of_legacy_chain, &(struct audience){ model, warnings });
}
