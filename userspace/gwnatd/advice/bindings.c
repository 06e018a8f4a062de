// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/bindings.h"

#include "base/text.h"
#include "model/address_syntax.h"
#include "model/zone.h"

/* A bond may be a bridge's port, and so on. */
#define MASTERS_MAX 8

static const struct link *topmost(const struct links *links, const struct link *link)
{
	for (int i = 0; i < MASTERS_MAX && link_named(links, link->master); i++)
		link = link_named(links, link->master);
	return link;
}

static char *command_to_bind(const struct object *zone, const char *interface)
{
	char *word = shell_word(interface);
	char *command = xasprintf("gwctl zone add %s --interface %s", zone->name, word);

	free(word);
	return command;
}

static const struct object *zone_naming(const struct model *model, const char *interface)
{
	const struct object *zone;

	model_for_each(zone, model, OBJECT_ZONE)
		if (object_find(zone, ITEM_INTERFACE, interface))
			return zone;
	return NULL;
}

static bool covers(const struct model *model, const struct item *source,
		   const struct prefix *network)
{
	const struct object *set;
	const struct item *entry;

	if (source->value.prefix.family)
		return prefix_contains(&source->value.prefix, network);
	set = model_find(model, OBJECT_SET, source_set_name(source->text));
	object_for_each(entry, set, ITEM_ENTRY)
		if (prefix_contains(&entry->value.prefix, network))
			return true;
	return false;
}

/* A lower priority says that the source is meant to win, as for BMCs on the nodes' wire. */
static bool is_set_apart(const struct host *host, const struct model *model,
			 const struct object *zone, const struct host_address *own)
{
	const struct prefix network = host_address_network(own);
	const struct object *winner = zone_of_source(model, &network);

	if (!winner ||
	    zone_rank(winner, ITEM_INGRESS_PRIORITY) >= object_number(zone, ITEM_INGRESS_PRIORITY))
		return false;
	host_addresses_for_each(other, &host->addresses) {
		const struct prefix rest = host_address_network(other);

		if (streq(other->interface, own->interface) && zone_of_source(model, &rest) == zone)
			return true;
	}
	return false;
}

static bool is_shadowed(const struct model *model, const struct object *zone,
			const struct host_address *own, struct dead_binding *dead)
{
	struct prefix network = prefix_shortened(own->address, own->subnet_length);
	const struct object *winner = zone_of_source(model, &network);
	char text[ADDRESS_TEXT_MAX];
	const struct item *source;

	if (!winner || winner == zone || zone_bans(winner) ||
	    object_number(zone, ITEM_INGRESS_PRIORITY) < zone_rank(winner, ITEM_INGRESS_PRIORITY))
		return false;
	object_for_each(source, winner, ITEM_SOURCE) {
		if (!covers(model, source, &network))
			continue;
		dead->cause =
			xasprintf("%s gets nothing from %s's network %s, because source %s puts "
				  "all of that in %s",
				  zone->title, own->interface, prefix_text(&network, text),
				  source->text, winner->title);
		dead->cure =
			xasprintf("gwctl zone remove %s --source %s", winner->name, source->text);
		return true;
	}
	return false;
}

bool binding_is_dead(const struct host *host, const struct model *model, const struct object *zone,
		     const struct item *binding, struct dead_binding *dead)
{
	const struct link *link = link_named(&host->links, binding->text);
	const struct object *other;

	*dead = (struct dead_binding){ 0 };
	if (!link)
		return false;
	if (link->master_index) {
		const char *master = topmost(&host->links, link)->name;

		if (object_find(zone, ITEM_INTERFACE, master))
			return false;
		dead->is_total = true;
		dead->cause = xasprintf("%s gets nothing by %s, which is a port of %s: its packets "
					"arrive by that",
					zone->title, binding->text, master);
		dead->cure = command_to_bind(zone, master);
		return true;
	}
	other = streq(link->name, binding->text) ? NULL : zone_naming(model, link->name);
	if (other && other != zone) {
		dead->is_total = true;
		dead->cause = xasprintf("%s gets nothing by %s, which is another name of %s, in %s",
					zone->title, binding->text, link->name, other->title);
		dead->cure = command_to_bind(zone, link->name);
		return true;
	}
	host_addresses_for_each(own, &host->addresses)
		if (streq(own->interface, link->name) && !prefix_is_link_local(&own->address) &&
		    !is_set_apart(host, model, zone, own) && is_shadowed(model, zone, own, dead))
			return true;
	return false;
}
