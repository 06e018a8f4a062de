// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/setup.h"

#include <fnmatch.h>

#include "control/protocol.h"
#include "gwnatd/advice/dropping.h"
#include "gwnatd/advice/listening.h"
#include "model/address_syntax.h"
#include "model/edit.h"
#include "model/validate.h"
#include "model/zone.h"
#include "netlink/route.h"
#include "ruleset/allow.h"

#define UPLINK_ZONE "external"
#define INSIDE_ZONE "internal"

struct proposal {
	const struct facts *facts;
	struct error *error;
	const struct host *host;
	struct model *model; /* the running one, with what is proposed so far */
	char uplink[IFNAMSIZ];
	struct object *outside, *inside;
};

static bool is_private(const struct prefix *address)
{
	static const struct prefix ranges[] = { { AF_INET, 8, { 10 } },
						{ AF_INET, 12, { 172, 16 } },
						{ AF_INET, 16, { 192, 168 } },
						{ AF_INET, 10, { 100, 64 } } };

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		if (prefix_contains(&ranges[i], address))
			return true;
	return false;
}

/* Containers, virtual machines, VPNs, and the USB link to the host's own BMC. */
static bool belongs_to_another_program(const char *interface)
{
	static const char *const patterns[] = { "docker*", "br-*",  "virbr*", "podman*",
						"cni*",	   "lxc*",  "lxd*",   "flannel*",
						"cali*",   "tun*",  "wg*",    "tailscale*",
						"usb*",	   "idrac*" };

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], interface, 0))
			return true;
	return false;
}

static int check_interface(struct error *error, const char *name)
{
	if (strlen(name) < IFNAMSIZ && if_nametoindex(name) && !streq(name, "lo") &&
	    parse_interface(name, &(struct parsed){ 0 }))
		return 0;
	return fail_with(error, ERROR_NOT_FOUND,
			 "this host has no interface \"%.100s\" that a zone can take; see ip link",
			 name);
}

static const struct object *present_zone(const struct proposal *p)
{
	return zone_of_interface(p->facts->running, p->uplink);
}

static bool is_wide_open(const struct proposal *p)
{
	return object_number(present_zone(p), ITEM_TARGET) == TARGET_ACCEPT;
}

/* Rules that someone wrote for the uplink go on holding, exactly. */
static bool keeps_its_zone(const struct proposal *p)
{
	const struct object *zone = present_zone(p);
	const struct object *shipped = model_find(p->facts->stock, OBJECT_ZONE, zone->name);

	return object_masquerades(zone) || (!is_wide_open(p) && !streq(zone->name, INSIDE_ZONE) &&
					    !object_equal(zone, shipped));
}

static int choose_uplink(struct proposal *p, const char *name)
{
	struct route_answer route;

	if (!*name && route_lookup_default(&p->facts->host->rtnl, AF_INET, NULL, &route))
		return fail_with(p->error, ERROR_NOT_FOUND,
				 "there is no default route to show the way out; add one, or name "
				 "the interface with --uplink");
	name = *name ? name : route.interface;
	if (check_interface(p->error, name))
		return -1;
	memcpy(p->uplink, name, strlen(name));
	p->outside =
		object_new(OBJECT_ZONE, keeps_its_zone(p) ? present_zone(p)->name : UPLINK_ZONE);
	if (object_masquerades(present_zone(p)))
		return 0;
	object_add_text(p->outside, ITEM_INTERFACE, "%s", name);
	object_add_text(p->outside, ITEM_MASQUERADE, "%s", "");
	return 0;
}

static bool looks_inside(const struct proposal *p, const struct host_address *own)
{
	const struct object *zone = zone_of_interface(p->model, own->interface);

	return is_private(&own->address) && !streq(own->interface, "lo") &&
	       !streq(own->interface, p->uplink) && !belongs_to_another_program(own->interface) &&
	       (zone == zone_default(p->model) || streq(zone->name, INSIDE_ZONE));
}

static void add_sources(struct proposal *p)
{
	host_addresses_for_each(own, &p->host->addresses) {
		struct prefix network = prefix_shortened(own->address, own->subnet_length);
		char text[ADDRESS_TEXT_MAX];

		if (network.family == AF_INET && network.length < 32 &&
		    object_find(p->inside, ITEM_INTERFACE, own->interface) &&
		    !zone_of_source(p->model, &network))
			object_add_text(p->inside, ITEM_SOURCE, "%s", prefix_text(&network, text));
	}
}

static int choose_inside(struct proposal *p, const json_t *given)
{
	for (size_t i = 0; i < json_array_size(given); i++) {
		const char *name = json_string_value(json_array_get(given, i));

		if (check_interface(p->error, name ? name : ""))
			return -1;
		if (name && streq(name, p->uplink))
			return fail_with(p->error, ERROR_CONFLICT,
					 "%s is the uplink; name another with --inside or --uplink",
					 name);
		object_add_text(p->inside, ITEM_INTERFACE, "%s", name);
	}
	for (size_t i = 0; !json_array_size(given) && i < p->host->addresses.count; i++)
		if (looks_inside(p, &p->host->addresses.list[i]))
			object_add_text(p->inside, ITEM_INTERFACE, "%s",
					p->host->addresses.list[i].interface);
	if (!p->inside->items.count)
		return fail_with(
			p->error, ERROR_NOT_FOUND,
			"no free interface but the uplink, %s, has a private address; give "
			"the nodes' interface one, or name it with --inside",
			p->uplink);
	add_sources(p);
	return 0;
}

/* Takes along the services and ports that are in use. */
static void keep_open(const struct proposal *p, struct object *zone, const struct ruleset *rules,
		      const struct host_address *own)
{
	struct prefix sender = neighbour_of(own);
	const struct object *present = zone_of_sender(p->facts->running, &sender, own->interface);
	struct listener *listeners;
	size_t count = listeners_read(&listeners);

	for (const struct listener *l = listeners; l < listeners + count; l++) {
		struct packet call = listener_call(l, &sender, own);
		const struct item *item = opening_for(p->facts->running, present, &call);

		if (item && listener_serves(l, own) && rules_admit(p->facts->rules, &call) &&
		    !rules_admit(rules, &call))
			object_add_text(zone, item->id, "%s", item->text);
	}
	free(listeners);
}

static void choose_services(struct proposal *p)
{
	struct ruleset *rules = rules_for(p->facts, p->model);

	host_addresses_for_each(own, &p->host->addresses) {
		if (streq(own->interface, p->uplink))
			keep_open(p, p->outside, rules, own);
		if (!object_find(p->inside, ITEM_INTERFACE, own->interface))
			continue;
		open_cluster_services(p->inside, p->model, rules, own);
		keep_open(p, p->inside, rules, own);
	}
	ruleset_free(rules);
}

static void list_change(const struct proposal *p, const struct object *wanted, json_t *changes)
{
	const struct model *running = p->facts->running;
	json_t *items = json_object();
	const struct item *item;
	char *line = object_command(wanted);

	dict_for_each(item, &wanted->items) {
		const char *name = item_kind(item)->name;

		if (!json_object_get(items, name))
			json_object_set_new(items, name, *item->text ? json_array() : json_true());
		json_array_append_new(json_object_get(items, name), json_string(item->text));
	}
	if (!object_has_items(model_find(running, OBJECT_ZONE, wanted->name), wanted))
		json_array_append_new(changes,
				      json_pack("{s:s, s:s, s:s, s:O}", "line", line, "kind",
						"zone", "name", wanted->name, "items", items));
	json_decref(items);
	free(line);
}

static int propose(struct proposal *p, json_t *result)
{
	json_t *changes, *inside;

	model_add_items(p->model, p->outside);
	model_add_items(p->model, p->inside);
	if (model_validate(p->model, p->error))
		return -1;
	choose_services(p);

	changes = json_array();
	list_change(p, p->outside, changes);
	list_change(p, p->inside, changes);
	inside = object_to_json(p->inside, false);
	json_object_update_new(result,
			       json_pack("{s:s, s:O, s:O, s:o}", "uplink", p->uplink, "inside",
					 json_object_get(inside, "interface"), "services",
					 json_object_get(inside, "service"), "changes", changes));
	json_decref(inside);
	return 0;
}

int setup_propose(const struct facts *facts, const char *uplink, const json_t *inside,
		  json_t *result, json_t *warnings, struct error *error)
{
	struct proposal p = {
		.facts = facts,
		.error = error,
		.host = facts->host,
		.model = model_copy(facts->running),
		.inside = object_new(OBJECT_ZONE, INSIDE_ZONE),
	};
	bool failed = choose_uplink(&p, uplink) || choose_inside(&p, inside) || propose(&p, result);

	if (!failed)
		warn_of_dropping_chains(facts, p.model, warnings);
	object_release(p.outside);
	object_release(p.inside);
	model_free(p.model);
	return failed ? -1 : 0;
}
