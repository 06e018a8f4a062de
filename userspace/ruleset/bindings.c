// SPDX-License-Identifier: GPL-2.0
/* The interfaces and sources that zones bind, as sets and as disjoint ranges. */
#include "ruleset/bindings.h"

#include "model/address_syntax.h"
#include "model/zone.h"
#include "ruleset/bulk.h"
#include "ruleset/rule.h"

static void add_span(struct spans *spans, const uint8_t *first, const uint8_t *last, size_t zone)
{
	struct span *span = array_push(spans->spans, spans->count);

	memcpy(span->first, first, KEY_SIZE);
	memcpy(span->last, last, KEY_SIZE);
	span->zone = zone;
}

static void add_prefix(struct spans *spans, const struct prefix *prefix, int family, size_t zone)
{
	struct element range;

	if (prefix->family != family)
		return;
	range = prefix_element(prefix);
	add_span(spans, range.first, range.last, zone);
}

static void add_sources(struct compiler *c, struct spans *spans, const struct object *zone,
			int family, size_t index)
{
	const struct item *source, *entry;

	object_for_each(source, zone, ITEM_SOURCE) {
		const struct object *set;

		if (source->value.prefix.family) {
			add_prefix(spans, &source->value.prefix, family, index);
			continue;
		}
		set = model_find(c->model, OBJECT_SET, source_set_name(source->text));
		object_for_each(entry, set, ITEM_ENTRY)
			add_prefix(spans, &entry->value.prefix, family, index);
	}
}

/* Outer prefixes come before those that they contain. */
static int compare_spans(const void *a, const void *b)
{
	const struct span *x = a, *y = b;
	int order = memcmp(x->first, y->first, KEY_SIZE);

	if (!order)
		order = memcmp(y->last, x->last, KEY_SIZE);
	return order ? order : (x->zone > y->zone) - (x->zone < y->zone);
}

/* Emits @outer, less the spans inside it that beat it, and returns the first span past it. */
static const struct span *flatten(const struct compiler *c, struct spans *out,
				  const struct span *outer, const struct span *end, size_t size)
{
	const struct span *inner = outer + 1;
	uint8_t from[KEY_SIZE], to[KEY_SIZE];
	bool more = true;

	memcpy(from, outer->first, KEY_SIZE);
	while (inner < end && memcmp(inner->first, outer->last, KEY_SIZE) <= 0) {
		if (!zone_beats(c->zones[inner->zone], c->zones[outer->zone])) {
			inner++;
			continue;
		}
		if (memcmp(from, inner->first, KEY_SIZE) < 0) {
			memcpy(to, inner->first, KEY_SIZE);
			key_decrement(to, size);
			add_span(out, from, to, outer->zone);
		}
		memcpy(from, inner->last, KEY_SIZE);
		more = key_increment(from, size);
		inner = flatten(c, out, inner, end, size);
	}
	if (more && memcmp(from, outer->last, KEY_SIZE) <= 0)
		add_span(out, from, outer->last, outer->zone);
	return inner;
}

void flatten_sources(struct compiler *c)
{
	for (int f = 0; f < SOURCE_FAMILY_COUNT; f++) {
		size_t size = field_sizes[address_field(SIDE_SOURCE, source_families[f])];
		struct spans all = { 0 };

		for (size_t i = 0; i < c->zone_count; i++)
			add_sources(c, &all, c->zones[i], source_families[f], i);
		if (!all.spans)
			continue;
		qsort(all.spans, all.count, sizeof(*all.spans), compare_spans);
		for (const struct span *span = all.spans; span < all.spans + all.count;)
			span = flatten(c, &c->sources[f].spans, span, all.spans + all.count, size);
		free(all.spans);
		c->sources[f].any = true;
		extract_bulks(c, &c->sources[f], source_families[f]);
	}
}

enum part {
	PART_ALL,
	PART_HOSTS,
	PART_NETWORKS
};

static const struct set *part_of_set(struct compiler *c, const struct object *object, int family,
				     enum part part)
{
	static const char *const suffixes[] = { "", "/hosts", "/networks" };
	struct set *set = set_find(c->ruleset, "set/%s/%s%s", object->name,
				   source_family_name(family), suffixes[part]);
	const struct item *entry;

	if (set)
		return set;
	set = set_new(c->ruleset, address_field(SIDE_SOURCE, family),
		      part == PART_HOSTS ? 0 : SET_INTERVALS, "set/%s/%s%s", object->name,
		      source_family_name(family), suffixes[part]);
	object_for_each(entry, object, ITEM_ENTRY) {
		const struct prefix *prefix = &entry->value.prefix;
		bool is_host = prefix->length == 8 * field_sizes[set->key];
		struct element element = prefix_element(prefix);

		if (prefix->family == family &&
		    (part == PART_ALL || is_host == (part == PART_HOSTS)))
			set_add(set, &element);
	}
	set_normalise(set);
	return set;
}

const struct set *address_set(struct compiler *c, const struct object *object, int family)
{
	return part_of_set(c, object, family, PART_ALL);
}

/* A hash set takes half the elements that a tree does, and finds one in constant time. */
void matches_add_entries(struct compiler *c, struct matches *matches, const struct object *object,
			 enum side side, int family)
{
	for (enum part part = PART_HOSTS; part <= PART_NETWORKS; part++) {
		const struct set *set = part_of_set(c, object, family, part);

		if (set->count)
			match_set(matches_add(matches), address_field(side, family), set);
	}
}

static bool in_own_bulk(const struct compiler *c, const struct sources *sources,
			const struct object *zone, const struct span *span)
{
	for (const struct bulk *bulk = sources->bulks; bulk < sources->bulks + sources->bulk_count;
	     bulk++) {
		const struct element *element =
			c->zones[bulk->zone] == zone ? set_lookup(bulk->set, span->first) : NULL;

		if (element && memcmp(span->last, element->last, KEY_SIZE) <= 0)
			return true;
	}
	return false;
}

/* The zone's sources of one family, less those in its bulks. */
static const struct set *source_set(struct compiler *c, const struct object *zone, int f)
{
	int family = source_families[f];
	struct set *set =
		set_find(c->ruleset, "zone/%s/%s", zone->name, source_family_name(family));
	struct spans spans = { 0 };

	if (set)
		return set;
	set = set_new(c->ruleset, address_field(SIDE_SOURCE, family),
		      family == AF_PACKET ? 0 : SET_INTERVALS, "zone/%s/%s", zone->name,
		      source_family_name(family));
	add_sources(c, &spans, zone, family, 0);
	for (size_t i = 0; i < spans.count; i++)
		if (!in_own_bulk(c, &c->sources[f], zone, &spans.spans[i]))
			set_add_span(set, &spans.spans[i], (struct verdict){ 0 });
	set_normalise(set);
	free(spans.spans);
	return set;
}

/* NULL if the zone names no interface in full. */
static const struct set *interface_set(struct compiler *c, const struct object *zone)
{
	const struct set *known = set_find(c->ruleset, "zone/%s/interfaces", zone->name);
	const struct item *item;
	struct set *set = NULL;

	if (known)
		return known;
	object_for_each(item, zone, ITEM_INTERFACE) {
		struct element element = interface_element(item->text);

		if (interface_is_wildcard(item->text))
			continue;
		if (!set)
			set = set_new(c->ruleset, FIELD_IIFNAME, 0, "zone/%s/interfaces",
				      zone->name);
		set_add(set, &element);
	}
	if (set)
		set_normalise(set);
	return set;
}

void matches_add_zone(struct compiler *c, struct matches *matches, const struct object *zone,
		      enum side side, bool with_sources)
{
	const struct set *set = interface_set(c, zone);
	const struct item *item;

	if (set)
		match_set(matches_add(matches), interface_field(side), set);
	object_for_each(item, zone, ITEM_INTERFACE)
		if (interface_is_wildcard(item->text))
			match_interface(matches_add(matches), side, item->text);

	if (!with_sources || !object_has_any(zone, ITEM_SOURCE))
		return;
	for (int f = 0; f < SOURCE_FAMILY_COUNT; f++) {
		const struct sources *sources = &c->sources[f];
		enum field field = address_field(side, source_families[f]);

		if (!sources->any || (source_families[f] == AF_PACKET && side == SIDE_DESTINATION))
			continue;
		for (size_t i = 0; i < sources->bulk_count; i++)
			if (c->zones[sources->bulks[i].zone] == zone)
				match_set(matches_add(matches), field, sources->bulks[i].set);
		set = source_set(c, zone, f);
		if (set->count)
			match_set(matches_add(matches), field, set);
	}
}

static void exclude_bound_interfaces(struct compiler *c, struct rule *part, enum side side)
{
	struct set *set = set_find(c->ruleset, "bound/interfaces");
	bool is_new = !set;
	const struct item *item;

	if (is_new)
		set = set_new(c->ruleset, FIELD_IIFNAME, 0, "bound/interfaces");
	for (size_t i = 0; i < c->zone_count; i++) {
		object_for_each(item, c->zones[i], ITEM_INTERFACE) {
			struct element element = interface_element(item->text);

			if (interface_is_wildcard(item->text))
				match_interface(part, side, item->text)->negated ^= true;
			else if (is_new)
				set_add(set, &element);
		}
	}
	set_normalise(set);
	match_set(part, interface_field(side), set)->negated = true;
	rule_step(part, STEP_EQUAL, side == SIDE_SOURCE ? FIELD_IIF : FIELD_OIF)->negated = true;
}

static void exclude_bound_sources(struct compiler *c, struct rule *part, enum side side, int f)
{
	const struct sources *sources = &c->sources[f];
	int family = source_families[f];
	struct set *set = set_find(c->ruleset, "bound/%s", source_family_name(family));

	if (!set) {
		set = set_new(c->ruleset, address_field(SIDE_SOURCE, family), SET_INTERVALS,
			      "bound/%s", source_family_name(family));
		for (size_t i = 0; i < sources->spans.count; i++)
			set_add_span(set, &sources->spans.spans[i], (struct verdict){ 0 });
		set_normalise(set);
	}
	match_set(part, address_field(side, family), set)->negated = true;
	for (size_t i = 0; i < sources->bulk_count; i++)
		match_set(part, address_field(side, family), sources->bulks[i].set)->negated = true;
}

static void matches_add_unbound(struct compiler *c, struct matches *matches, enum side side,
				bool with_sources)
{
	if (!with_sources) {
		exclude_bound_interfaces(c, matches_add(matches), side);
		return;
	}
	for (int f = 0; f < SOURCE_FAMILY_COUNT; f++) {
		struct rule *part;

		if (source_families[f] == AF_PACKET)
			continue;
		part = matches_add(matches);
		exclude_bound_interfaces(c, part, side);
		exclude_bound_sources(c, part, side, f);
	}
}

void matches_add_members(struct compiler *c, struct matches *matches, const struct object *zone,
			 enum side side, bool with_sources)
{
	matches_add_zone(c, matches, zone, side, with_sources);
	if (zone == c->zones[c->default_zone])
		matches_add_unbound(c, matches, side, with_sources);
}
