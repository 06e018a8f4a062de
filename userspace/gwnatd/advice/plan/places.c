// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/plan/places.h"

#include "model/difference.h"
#include "model/direct.h"
#include "model/rich.h"
#include "model/uplinks.h"
#include "model/zone.h"
#include "state/blocks.h"

#define INSIDE_MAX 512
#define OUTSIDE_MAX 24
#define PUBLISHED_MAX 16
/* Each costs a question to the kernel. A feed must leave some for what comes after it. */
#define LOOKED_AT_MAX 4096
#define LOOKED_AT_IN_ONE_MAX 1024
#define SAMPLES_TRIED_MAX 32

struct search {
	struct comparison *comparison;
	struct places places;
	struct dict zones; /* by interface, after the change */
	size_t counts[2]; /* of the inside and the outside */
	size_t looked_at, looked_at_in_subject;
	const void *subject;
	bool is_named, is_changed; /* what is being added */
};

/* Scattered, as the first addresses of a network are the likeliest to have rules of their own. */
static struct prefix sample_of(const struct prefix *network, unsigned int attempt)
{
	struct prefix sample = prefix_of_address(network->family, network->address);
	uint64_t bits = (attempt + 1) * 0x9e3779b97f4a7c15ULL;

	if (!network->length)
		return route_far_address(network->family);
	for (unsigned int i = network->length; i < sample.length; i++)
		sample.address[i / 8] |= (bits >> (63 - (i - network->length) % 64) & 1)
					 << (7 - i % 8);
	return sample;
}

static bool find_route(struct comparison *c, const struct prefix *address,
		       struct route_answer *route)
{
	return (!terrain_lookup(&c->after.host.terrain, address, route) ||
		!terrain_lookup(&c->before.host.terrain, address, route)) &&
	       route->unicast;
}

static bool leads_outside(const struct search *s, const char *interface)
{
	const struct outlook *after = &s->comparison->after;
	const struct object *zone = zone_in_index(after->rules->model, &s->zones, interface);

	if (interface_names_include(&after->host.host->default_routes, interface))
		return !zone_holds_nodes(after->rules->model, zone);
	return zone_binding(&s->zones, interface) && zone_is_uplink(after->rules->model, zone);
}

/* Without its route, an inside network would seem to be outside, behind the default one. */
static void follow_routes(const struct search *s, struct locality *place,
			  struct route_answer *route)
{
	struct comparison *c = s->comparison;
	struct route_answer earlier;

	if (!place->network.length ||
	    terrain_lookup(&c->before.host.terrain, &place->sample, &earlier) || !earlier.unicast ||
	    leads_outside(s, earlier.interface) == leads_outside(s, route->interface))
		return;
	place->unrouted_in = leads_outside(s, route->interface) ? &c->after : &c->before;
	if (place->unrouted_in == &c->after)
		*route = earlier;
}

static void note_lack(struct search *s)
{
	s->places.lacks_changed |= s->is_changed;
	s->places.lacks_others = true;
}

static bool is_known(const struct places *places, const struct prefix *network)
{
	for (size_t i = 0; i < places->count; i++)
		if (prefix_equal(&places->list[i].network, network))
			return true;
	return false;
}

static void add(struct search *s, const void *subject, const struct prefix *network)
{
	struct locality place = { .network = *network, .is_named = s->is_named };
	struct route_answer route = { 0 };

	if (network->family != AF_INET && network->family != AF_INET6)
		return;
	s->looked_at_in_subject = subject == s->subject ? s->looked_at_in_subject + 1 : 1;
	s->subject = subject;
	if (s->looked_at_in_subject > LOOKED_AT_IN_ONE_MAX || ++s->looked_at > LOOKED_AT_MAX) {
		note_lack(s);
		return;
	}
	if (is_known(&s->places, network) || prefix_is_link_local(network))
		return;
	/* In a tiny network, the first sample may be this host or the broadcast. */
	for (unsigned int i = 0; i < 4 && !route.unicast; i++) {
		place.sample = sample_of(network, i);
		find_route(s->comparison, &place.sample, &route);
	}
	if (!route.unicast)
		return;
	follow_routes(s, &place, &route);
	memcpy(place.interface, route.interface, IFNAMSIZ);
	place.is_outside = !network->length || leads_outside(s, route.interface);
	if (s->counts[place.is_outside]++ < (place.is_outside ? OUTSIDE_MAX : INSIDE_MAX))
		*array_push(s->places.list, s->places.count) = place;
	else
		note_lack(s);
}

static void add_published(struct search *s, const struct prefix *address)
{
	struct address_list *list = &s->places.published;

	if (!address->family || !prefix_is_address(address) || address_list_has(list, address))
		return;
	if (list->count == PUBLISHED_MAX) {
		note_lack(s);
		return;
	}
	address_list_add(list, address);
	address_list_sort(list);
}

static void add_item(struct search *s, const struct object *object, const struct item *item)
{
	const struct port_forward *forward = item_port_forward(item);

	if (forward)
		add_published(s, &forward->address);
	if (item_has_addresses(item) || item->id == ITEM_DESTINATION) {
		add(s, object, &item->value.prefix);
	} else if (item->id == ITEM_RULE) {
		const struct rich_rule *rule = item->value.detail;

		add(s, object, &rule->source.prefix);
		if (forward)
			add_published(s, &rule->destination.prefix);
		else
			add(s, object, &rule->destination.prefix);
	} else if (item->id == ITEM_DIRECT_RULE) {
		const struct direct_rule *rule = item->value.detail;

		add(s, object, &rule->source.address.prefix);
		add(s, object, &rule->destination.address.prefix);
	} else if (item->id == ITEM_SNAT) {
		add(s, object, &((const struct snat *)item->value.detail)->source);
	} else if (item->id == ITEM_ROUTE) {
		add(s, object, &((const struct route *)item->value.detail)->destination);
	}
}

static void add_difference(const struct difference *difference, void *search)
{
	if (difference->before)
		add_item(search, difference->object, difference->before);
	if (difference->after)
		add_item(search, difference->object, difference->after);
}

static bool has_block(const json_t *blocks, const json_t *block)
{
	for (size_t i = 0; i < json_array_size(blocks); i++)
		if (json_array_get(blocks, i) == block)
			return true;
	return false;
}

static void add_own_blocks(struct search *s, const struct outlook *has, const struct outlook *lacks)
{
	const json_t *block;
	size_t i;

	if (has->supplement->blocks == lacks->supplement->blocks)
		return;
	json_array_foreach(has->supplement->blocks, i, block) {
		struct address_list list = { 0 };

		if (!has_block(lacks->supplement->blocks, block))
			block_addresses(block, has->rules->model, &list);
		for (size_t n = 0; n < list.count; n++)
			add(s, block, &list.prefixes[n]);
		address_list_clear(&list);
	}
}

/* Most of the shipped services are in use nowhere. */
static void add_unchanged(struct search *s, const struct model *model)
{
	const struct item *item;

	for (size_t i = 0; i < model->count; i++)
		if (model->objects[i]->kind != OBJECT_SERVICE)
			dict_for_each(item, &model->objects[i]->items)
				add_item(s, model->objects[i], item);
}

static bool is_in_smaller(const struct places *places, const struct locality *place)
{
	for (size_t i = 0; i < places->count; i++)
		if (places->list[i].network.length > place->network.length &&
		    prefix_contains(&places->list[i].network, &place->sample))
			return true;
	return false;
}

/* Returns false if smaller places seem to have all of it. */
static bool choose_sample(struct search *s, struct locality *place)
{
	struct route_answer route;

	for (unsigned int i = 0; i < SAMPLES_TRIED_MAX; i++) {
		place->sample = sample_of(&place->network, i);
		if (!is_in_smaller(&s->places, place) &&
		    find_route(s->comparison, &place->sample, &route))
			return true;
	}
	return false;
}

static int compare_places(const void *a, const void *b)
{
	const struct prefix *x = &((const struct locality *)a)->network;
	const struct prefix *y = &((const struct locality *)b)->network;

	return x->length != y->length ? x->length - y->length : memcmp(x, y, sizeof(*x));
}

static void choose_samples(struct search *s)
{
	struct places *places = &s->places;
	size_t kept = 0;

	if (places->count)
		qsort(places->list, places->count, sizeof(*places->list), compare_places);
	for (size_t i = 0; i < places->count; i++)
		if (choose_sample(s, &places->list[i]))
			places->list[kept++] = places->list[i];
	places->count = kept;
}

struct places places_of(struct comparison *c)
{
	struct search s = { .comparison = c, .zones = zones_by_interface(c->after.rules->model) };

	s.is_changed = true;
	add(&s, NULL, &(struct prefix){ .family = AF_INET });
	add(&s, NULL, &(struct prefix){ .family = AF_INET6 });
	host_addresses_for_each(own, c->after.host.terrain.addresses) {
		const struct prefix network = host_address_network(own);

		add(&s, own, &network);
	}
	s.is_named = true;
	add_own_blocks(&s, &c->after, &c->before);
	add_own_blocks(&s, &c->before, &c->after);
	for_each_difference(c->before.rules->model, c->after.rules->model, add_difference, &s);
	s.is_changed = false;
	add_unchanged(&s, c->after.rules->model);
	choose_samples(&s);
	dict_clear(&s.zones);
	return s.places;
}

void places_clear(struct places *places)
{
	free(places->list);
	address_list_clear(&places->published);
}
