// SPDX-License-Identifier: GPL-2.0
/* Advice about a change that is allowed, but may not do what was meant. */
#include "gwnatd/host.h"
#include "ruleset/rule.h"

/* Looking at each new source costs a pass over all the others. */
#define SOURCES_CHECKED_MAX 8

static void warn_of_masquerading_default(struct request *request, const struct model *before,
					 const struct model *after)
{
	if (object_masquerades(zone_default(after)) && !object_masquerades(zone_default(before)))
		request_warn(
			request,
			"the default zone, %s, masquerades: that covers every interface that is "
			"in no zone, inside ones too",
			zone_default(after)->name);
}

static bool is_new(const struct model *before, const struct object *zone, const struct item *item)
{
	const struct object *old = model_find(before, zone->kind, zone->name);

	return !old || !object_has(old, item);
}

static void warn_of_interfaces(struct request *request, const struct model *before,
			       const struct model *after)
{
	const struct object *zone;
	const struct item *item;

	model_for_each(zone, after, OBJECT_ZONE)
		object_for_each(item, zone, ITEM_INTERFACE)
			if (is_new(before, zone, item) && !interface_is_wildcard(item->text) &&
			    !if_nametoindex(item->text))
				request_warn(
					request,
					"there is no interface %s now; %s takes it when it appears",
					item->text, zone->title);
	model_for_each(zone, before, OBJECT_ZONE) {
		object_for_each(item, zone, ITEM_INTERFACE) {
			const struct object *now = zone_of_interface(after, item->text);

			if (object_masquerades(zone) && !object_masquerades(now) &&
			    !streq(zone->name, now->name))
				request_warn(request,
					     "%s leaves %s for %s, and no longer masquerades",
					     item->text, zone->title, now->title);
		}
	}
}

static void warn_of_shadowed_sources(struct request *request, const struct model *before,
				     const struct model *after)
{
	const struct object *zone, *winner;
	const struct item *item;
	unsigned int checked = 0;

	model_for_each(zone, after, OBJECT_ZONE) {
		if (zone == model_find(before, OBJECT_ZONE, zone->name))
			continue;
		object_for_each(item, zone, ITEM_SOURCE) {
			if (!item->value.prefix.family || !is_new(before, zone, item))
				continue;
			if (++checked > SOURCES_CHECKED_MAX)
				return;
			winner = zone_of_source(after, &item->value.prefix);
			if (winner != zone)
				request_warn(
					request,
					"source %s stays in %s, which covers it and whose name sorts "
					"first; narrow that source, or name this zone to sort before it",
					item->text, winner->title);
		}
	}
}

const struct object *unreached_uplink(const struct model *model, const struct object *zone)
{
	const struct object *other, *policy, *uplink = NULL;

	if (!zone || !zone_is_bound(zone) || object_masquerades(zone) ||
	    object_number(zone, ITEM_TARGET) != TARGET_DEFAULT)
		return NULL;
	model_for_each(other, model, OBJECT_ZONE) {
		if (!object_masquerades(other) || !zone_is_active(model, other))
			continue;
		if (zone_may_exit(model, zone, other))
			return NULL;
		model_for_each(policy, model, OBJECT_POLICY)
			if (policy_covers(policy, zone, other))
				return NULL;
		uplink = other;
	}
	return uplink;
}

static void warn_of_no_way_out(struct request *request, const struct model *before,
			       const struct model *after)
{
	const struct object *zone;

	model_for_each(zone, after, OBJECT_ZONE) {
		const struct object *uplink = unreached_uplink(after, zone);

		if (uplink &&
		    !unreached_uplink(before, model_find(before, OBJECT_ZONE, zone->name)))
			request_warn(
				request,
				"nothing lets %s out through %s; to allow it: gwctl zone add %s --forward-to %s",
				zone->title, uplink->title, zone->name, uplink->name);
	}
}

static void warn_of_hidden_forward(struct request *request, const struct object *zone,
				   const struct item *item)
{
	const struct port_forward *forward = item->value.detail;
	const struct item *earlier;

	object_for_each(earlier, zone, ITEM_FORWARD_PORT) {
		const struct port_forward *other = earlier->value.detail;

		if (earlier == item)
			return;
		if (ports_overlap(&forward->ports, &other->ports) &&
		    prefix_equal(&forward->address, &other->address) &&
		    port_forward_family(forward) == port_forward_family(other))
			request_warn(
				request,
				"forward-port %s comes first and takes ports of %s; remove one",
				earlier->text, item->text);
	}
}

static bool host_holds(const struct host *host, const struct prefix *address)
{
	for (size_t i = 0; i < host->address_count; i++)
		if (prefix_equal(&host->addresses[i].address, address))
			return true;
	return false;
}

static void warn_of_translations(struct request *request, const struct model *before,
				 const struct model *after)
{
	const struct object *zone;
	const struct item *item;

	model_for_each(zone, after, OBJECT_ZONE) {
		object_for_each(item, zone, ITEM_FORWARD_PORT)
			if (is_new(before, zone, item))
				warn_of_hidden_forward(request, zone, item);
		object_for_each(item, zone, ITEM_SNAT)
			if (is_new(before, zone, item) &&
			    !host_holds(request->daemon->host,
					&((struct snat *)item->value.detail)->first))
				request_warn(
					request,
					"snat %s: this host lacks that address, so answers come "
					"only if it is routed here",
					item->text);
	}
}

static void warn_of_loose_ends(struct request *request, const struct model *before,
			       const struct model *after)
{
	const struct object *policy;

	model_for_each(policy, after, OBJECT_POLICY)
		if (!model_find(before, OBJECT_POLICY, policy->name) &&
		    (!object_has_any(policy, ITEM_FROM) || !object_has_any(policy, ITEM_TO)))
			request_warn(request, "%s does nothing until it has both --from and --to",
				     policy->title);
}

static bool service_covers(const struct model *model, const char *name, const struct item *wanted,
			   struct dict *visited)
{
	struct object *service = model_find(model, OBJECT_SERVICE, name);
	const struct item *item;

	if (dict_get(visited, name))
		return false;
	dict_add(visited, name, service);
	dict_for_each(item, &service->items) {
		if (item->id == ITEM_PORT && wanted->id == ITEM_PORT &&
		    ports_overlap(&item->value.ports, &wanted->value.ports))
			return true;
		if (item->id == ITEM_INCLUDE &&
		    ((wanted->id == ITEM_SERVICE && streq(item->text, wanted->text)) ||
		     service_covers(model, item->text, wanted, visited)))
			return true;
	}
	return false;
}

static bool covers(const struct model *model, const struct item *item, const struct item *wanted)
{
	if (item->id == ITEM_SERVICE) {
		struct dict visited = { 0 };
		bool covered = service_covers(model, item->text, wanted, &visited);

		dict_clear(&visited);
		return covered;
	}
	return item->id == wanted->id && (item->id == ITEM_SOURCE || item->id == ITEM_ENTRY) &&
	       item->value.prefix.family &&
	       prefix_contains(&item->value.prefix, &wanted->value.prefix);
}

void warn_of_remaining_cover(struct request *request, const struct object *wanted)
{
	const struct model *model = request_model(request);
	const struct object *object = model_find(model, wanted->kind, wanted->name);
	const struct item *item, *removed;

	if (!object || wanted->items.count > SOURCES_CHECKED_MAX)
		return;
	dict_for_each(removed, &wanted->items)
		dict_for_each(item, &object->items)
			if (covers(model, item, removed))
				request_warn(request, "%s %s is still covered by %s %s",
					     item_kind(removed)->name, removed->text,
					     item_kind(item)->name, item->text);
}

static void (*const advisers[])(struct request *request, const struct model *before,
				const struct model *after) = {
	warn_of_masquerading_default,
	warn_of_interfaces,
	warn_of_shadowed_sources,
	warn_of_no_way_out,
	warn_of_translations,
	warn_of_loose_ends,
	warn_of_cut_ports,
};

int warn_about_change(struct request *request, const struct model *before,
		      const struct model *after)
{
	host_catch_up(request->daemon);
	if (routes_check(request, before, after))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(advisers); i++)
		advisers[i](request, before, after);
	return 0;
}
