// SPDX-License-Identifier: GPL-2.0
#include "gwctl/check/sketch.h"

#include <ctype.h>
#include <linux/rtnetlink.h>

#include "model/zone.h"
#include "probe/reason.h"
#include "ruleset/compile.h"

#define ATTEMPTS_MAX 4096 /* for one packet */

static const struct placement own_by_line = { .ground = GROUND_OWN };
static const struct placement own_by_group = { .ground = GROUND_GROUP };
static const struct placement own_by_side = { .ground = GROUND_SAME_SIDE };

static const struct placement *placement_of(struct sketch *s, const struct prefix *address,
					    const char *interface)
{
	char text[ADDRESS_TEXT_MAX], key[ADDRESS_TEXT_MAX + IFNAMSIZ + 1];
	struct placement *placement;

	if (prefix_is_loopback(address) || host_has_address(&s->own, address))
		return &own_by_line;
	interface = link_spelling(&s->links, interface);
	snprintf(key, sizeof(key), "%s%%%.15s", prefix_text(address, text), interface);
	placement = dict_get(&s->placements, key);
	if (!placement) {
		placement = xzalloc(sizeof(*placement));
		*placement = place_address(s->rules->model, address, interface);
		dict_add_copy(&s->placements, key, placement);
	}
	return placement;
}

static void note_place(struct sketch *s, const char *host, const struct sketch_end *end)
{
	const struct placement *placement = end->placement;
	const struct object *zone = placement_zone(placement, s->rules->model, &end->address);
	json_t *interfaces = json_array(), *place;
	char *key;

	for (size_t i = 0; i < placement->interfaces.count; i++)
		json_array_append_new(interfaces, json_string(placement->interfaces.list[i]));
	place = json_pack("{s:s, s:o, s:s?, s:s, s:b}", "host", host, "interfaces", interfaces,
			  "zone", zone ? zone->name : NULL, "because",
			  ground_text(placement->ground), "assumed",
			  placement->ground >= GROUND_SAME_SIDE);
	key = must(json_dumps(place, JSON_COMPACT));
	json_object_set_new(s->places, key, place);
	free(key);
}

static struct sketch_end *end_at(struct sketch *s, const struct prefix *address)
{
	struct sketch_end *end = s->ends;
	char text[ADDRESS_TEXT_MAX];

	while (end < s->ends + s->end_count && !prefix_equal(&end->address, address))
		end++;
	if (end < s->ends + s->end_count)
		return end;
	s->end_count = SKETCH_ENDS_MAX;
	end = &s->ends[SKETCH_ENDS_MAX - 1];
	*end = (struct sketch_end){ *address, placement_of(s, address, ""), 0 };
	note_place(s, prefix_text(address, text), end);
	return end;
}

static bool is_group(const struct prefix *address)
{
	return !prefix_is_unicast(address) && !prefix_is_loopback(address);
}

static int route(struct terrain *terrain, const struct route_question *question,
		 struct route_answer *answer)
{
	const struct sketch_end *end =
		end_at(container_of(terrain, struct sketch, terrain), &question->destination);
	const struct interface_names *interfaces = &end->placement->interfaces;

	if (is_group(&question->destination)) {
		*answer = (struct route_answer){ .type = RTN_MULTICAST };
	} else if (!interfaces->count) {
		*answer = (struct route_answer){ .type = RTN_LOCAL,
						 .local = true,
						 .interface = "lo" };
	} else {
		*answer = (struct route_answer){ .type = RTN_UNICAST, .unicast = true };
		memcpy(answer->interface, interfaces->list[end->pick], IFNAMSIZ);
	}
	return 0;
}

static bool forwards(struct terrain *terrain, int family, const char *arrival)
{
	return container_of(terrain, struct sketch, terrain)->forwards[family == AF_INET6];
}

static void add_link(struct sketch *s, const char *name)
{
	struct link *link;

	if (!*name || link_named(&s->links, link_spelling(&s->links, name)))
		return;
	link = memset(array_push(s->links.list, s->links.count), 0, sizeof(*link));
	memcpy(link->name, name, strlen(name));
}

/* A name that no zone binds as it is spelt may match a wildcard in lower case. */
static void add_named_link(struct sketch *s, const struct dict *zones, const char *name)
{
	char lower[IFNAMSIZ] = "";

	for (size_t i = 0; name[i]; i++)
		lower[i] = (char)tolower((unsigned char)name[i]);
	add_link(s, !zone_binding(zones, name) && zone_binding(zones, lower) ? lower : name);
}

static void add_links(struct sketch *s, const struct model *model, const struct expectations *lines)
{
	struct dict zones = zones_by_interface(model);

	for (uint32_t i = 0; i < zones.used; i++)
		add_link(s, zones.entries[i].key);
	expectations_for_each(e, lines)
		for (size_t i = 0; i < ARRAY_SIZE(e->ends); i++)
			add_named_link(s, &zones, e->ends[i].interface);
	dict_clear(&zones);
}

/* Port forwards turn back only what is sent to an address on their own zone's interface. */
static void add_own_addresses(struct sketch *s, const struct model *model,
			      const struct address_list *addresses)
{
	for (size_t i = 0; i < addresses->count; i++) {
		struct host_address own = { .address = addresses->prefixes[i],
					    .subnet_length = addresses->prefixes[i].length };
		struct placement placement;

		if (host_has_address(&s->own, &own.address))
			continue;
		placement = place_address(model, &own.address, "");
		memcpy(own.interface, placement.interfaces.list[0], IFNAMSIZ);
		*array_push(s->own.list, s->own.count) = own;
		free(placement.interfaces.list);
	}
}

void sketch_open(struct sketch *s, const struct model *model, const struct supplement *supplement,
		 const struct expectations *lines)
{
	*s = (struct sketch){ .terrain = { .links = &s->links,
					   .addresses = &s->own,
					   .route = route,
					   .forwards = forwards },
			      .forwards = { model_forwards(model, AF_INET),
					    model_forwards(model, AF_INET6) },
			      .places = json_object() };
	add_links(s, model, lines);
	expectations_for_each(e, lines)
		for (size_t i = 0; i < ARRAY_SIZE(e->ends); i++)
			if (e->ends[i].is_own)
				add_own_addresses(s, model, &e->ends[i].addresses);
	s->rules = ruleset_compile(
		model, &(struct compile_options){ .addresses = s->own, .supplement = supplement });
}

void sketch_close(struct sketch *s)
{
	struct placement *placement;

	dict_for_each(placement, &s->placements) {
		free(placement->interfaces.list);
		free(placement);
	}
	dict_free_keys(&s->placements);
	json_decref(s->places);
	ruleset_free(s->rules);
	links_clear(&s->links);
	free(s->own.list);
}

/* Returns a sentence if even the sides of its ends are unknown. */
static char *place_ends(struct sketch *s, const struct trial *trial)
{
	const struct expected_end *named = trial->expectation->ends;
	const struct prefix *addresses[] = { &trial->probe.source.address,
					     &trial->probe.destination.address };
	const struct placement *from, *to;

	for (s->end_count = 0; s->end_count < ARRAY_SIZE(addresses); s->end_count++)
		s->ends[s->end_count] = (struct sketch_end){
			*addresses[s->end_count],
			placement_of(s, addresses[s->end_count], named[s->end_count].interface), 0
		};
	from = s->ends[SIDE_SOURCE].placement;
	to = s->ends[SIDE_DESTINATION].placement;
	if (is_group(addresses[SIDE_DESTINATION]))
		s->ends[SIDE_DESTINATION].placement = &own_by_group;
	else if (from->ground == to->ground && from->ground >= GROUND_PRIVATE)
		return xasprintf(
			"the file places neither %.100s nor %.100s; write %%IF after each, or %%host after the gateway's own",
			named[SIDE_SOURCE].host, named[SIDE_DESTINATION].host);
	/* A packet that stays on its side meets the gateway only if it is for the gateway. */
	else if (from->ground == to->ground &&
		 (to->ground == GROUND_PUBLIC ||
		  (to->ground == GROUND_SOURCE && prefix_equal(&from->source, &to->source))))
		s->ends[SIDE_DESTINATION].placement = &own_by_side;
	for (size_t i = 0; i < s->end_count; i++)
		note_place(s, named[i].host, &s->ends[i]);
	return NULL;
}

/* Counts up like an odometer. Returns the end that has moved on, or NULL after the last choice. */
static const struct sketch_end *pick_next(struct sketch *s)
{
	for (size_t i = s->end_count; i--;) {
		if (++s->ends[i].pick < s->ends[i].placement->interfaces.count)
			return &s->ends[i];
		s->ends[i].pick = 0;
	}
	return NULL;
}

static char *doubt_of(const struct sketch_end *end, enum outcome first, enum outcome other)
{
	char address[ADDRESS_TEXT_MAX];
	const struct interface_names *interfaces = &end->placement->interfaces;

	prefix_text(&end->address, address);
	return xasprintf(
		"it gets %s if %s is behind %s, but %s if behind %s; name the interface, as in %s%%%s",
		verdict_name(first), address, interfaces->list[end->pick - 1], verdict_name(other),
		interfaces->list[end->pick], address,
		streq(interfaces->list[0], INTERFACE_UNNAMED) ? "IF" : interfaces->list[0]);
}

char *sketch_try(struct sketch *s, struct trial *trial)
{
	const struct trial blank = *trial;
	char *doubt = place_ends(s, trial);
	const struct sketch_end *moved;

	if (doubt)
		return doubt;
	trial_run(trial);
	for (int attempts = 1; (moved = pick_next(s)); attempts++) {
		struct trial other = blank;

		if (attempts == ATTEMPTS_MAX)
			return xstrdup(
				"its addresses may be behind too many interfaces to try; write %IF after each");
		if (trial_run(&other) != trial->verdict)
			return doubt_of(moved, trial->verdict, other.verdict);
	}
	return NULL;
}
