// SPDX-License-Identifier: GPL-2.0
#include "model/validate.h"

#include "base/tally.h"
#include "model/direct.h"
#include "model/dns_name.h"
#include "model/ha_validate.h"
#include "model/shaping.h"
#include "model/zone.h"
#include "net/route.h"

#define INCLUDE_DEPTH_MAX 16
#define ROUTES_MAX 4096
#define DIRECT_CHAINS_MAX 256
/* Each costs a copy of the map of sources. */
#define ZONE_PRIORITIES_MAX 32
/* Of one kind in one object. Sources and entries go into sets, and only the file limits them. */
#define ITEMS_MAX 100000
/* Each different list of forward-to zones compiles to a map with a place for every zone. */
#define EXIT_PLACES_MAX 4000000

struct validation {
	const struct model *model;
	struct error *error;
	struct dict owners; /* struct object, by the key of an exclusive item */
	struct dict acyclic; /* services whose includes have been followed, by name */
	struct tally exit_lists; /* hashes of the zones' forward-to lists */
	struct tally priorities[2]; /* of the zones, for ingress and egress */
	size_t bound_zones, named_sets;
};

/* A set has its names' addresses only where the kernel looks for a destination. */
static bool takes_names(const struct item *item, const char *set)
{
	const struct rich_rule *rule = item->id == ITEM_RULE ? item->value.detail : NULL;

	return item->id == ITEM_POLICY_DESTINATION || (rule && !streq(rule->source.set, set));
}

static void check_reference(struct validation *v, const struct object *object,
			    const struct item *item)
{
	struct reference references[REFERENCES_MAX];
	size_t count = item_references(item, references);

	for (const struct reference *to = references; to < references + count; to++) {
		const struct object *found = model_find(v->model, to->kind, to->name);

		if (object->kind == OBJECT_POLICY && to->kind == OBJECT_ZONE &&
		    zone_name_is_symbolic(to->name))
			continue;
		if (!found)
			model_fail_missing(v->model, to->kind, to->name, object->title, item->line,
					   v->error);
		else if (object_has_any(found, ITEM_NAME) && !takes_names(item, to->name))
			fail_at(v->error, item->line, ERROR_CONFLICT,
				"%s: %s %.100s: %s has DNS names, so it can be only the destination "
				"of a policy or a rich rule; use a second set, with entries",
				object->title, item_kind(item)->name, item->text, found->title);
	}
}

static void check_exclusive(struct validation *v, struct object *object, const struct item *item)
{
	const struct object *owner = dict_get(&v->owners, item->key);
	const struct item *first;
	char where[32] = "";

	if (!owner) {
		dict_add(&v->owners, item->key, object);
		return;
	}
	first = dict_get(&owner->items, item->key);
	if (v->error->file && first->line)
		snprintf(where, sizeof(where), " (line %u)", first->line);
	fail_at(v->error, item->line, ERROR_CONFLICT,
		"%s %s cannot be in both %s%s and %s; remove it from one", item_kind(item)->name,
		item->text, owner->title, where, object->title);
}

static void check_policy_end(struct validation *v, const struct object *policy, enum item_id end)
{
	const struct item *item, *symbolic = NULL;
	unsigned int count = 0;

	object_for_each(item, policy, end) {
		count++;
		if (zone_name_is_symbolic(item->text))
			symbolic = item;
	}
	if (!symbolic)
		return;
	if (count > 1)
		fail_at(v->error, symbolic->line, ERROR_CONFLICT,
			"%s: %s %s cannot stand beside other zones; use a second policy",
			policy->title, item_kinds[end].name, symbolic->text);
	else if (streq(symbolic->text, ZONE_UPLINK) &&
		 (end != ITEM_TO || !streq(policy->name, POLICY_CLUSTER_OUT)))
		fail_at(v->error, symbolic->line, ERROR_INVALID,
			"%s: only cluster-out can use UPLINK, as its \"to\"; name a zone",
			policy->title);
}

static void check_precedes_routing(struct validation *v, const struct object *policy,
				   const struct item *item)
{
	const struct item *to;

	if (object_find(policy, ITEM_FROM, ZONE_HOST)) {
		if (!item_port_forward(item))
			fail_at(v->error, item->line, ERROR_CONFLICT,
				"%s: a mark is for arriving traffic; name a zone in place of HOST",
				policy->title);
		return;
	}
	object_for_each(to, policy, ITEM_TO) {
		const struct object *zone = model_find(v->model, OBJECT_ZONE, to->text);

		if (streq(to->text, ZONE_UPLINK) || (zone && object_has_any(zone, ITEM_INTERFACE)))
			fail_at(v->error, item->line, ERROR_CONFLICT,
				"%s: %s %.100s acts before the way out is known; use \"to ANY\" in place of %s",
				policy->title, item_kind(item)->name, item->text, to->text);
	}
}

static void check_policy(struct validation *v, struct object *policy)
{
	const struct item *from_host = object_find(policy, ITEM_FROM, ZONE_HOST);
	const struct item *to_host = object_find(policy, ITEM_TO, ZONE_HOST);
	const struct item *item;

	check_policy_end(v, policy, ITEM_FROM);
	check_policy_end(v, policy, ITEM_TO);
	if (from_host && to_host)
		fail_at(v->error, to_host->line, ERROR_CONFLICT,
			"%s: HOST can be at only one end; loopback traffic always passes",
			policy->title);
	dict_for_each(item, &policy->items) {
		const struct rich_rule *rule = item->id == ITEM_RULE ? item->value.detail : NULL;

		if (item_masquerades(item) && (from_host || to_host))
			fail_at(v->error, item->line, ERROR_CONFLICT,
				"%s: masquerade is for forwarded traffic; name zones in place of HOST",
				policy->title);
		if (item_port_forward(item) || (rule && rule->action == RICH_MARK))
			check_precedes_routing(v, policy, item);
	}
}

static int check_includes(struct validation *v, struct object *service, int depth)
{
	const struct item *item;

	if (dict_get(&v->acyclic, service->name))
		return 0;
	object_for_each(item, service, ITEM_INCLUDE) {
		struct object *included = model_find(v->model, OBJECT_SERVICE, item->text);

		if (depth == INCLUDE_DEPTH_MAX)
			return fail_at(v->error, item->line, ERROR_CONFLICT,
				       "%s: include %s makes a loop, or nests more than %d deep; "
				       "remove an include",
				       service->title, item->text, INCLUDE_DEPTH_MAX);
		if (included && check_includes(v, included, depth + 1))
			return -1;
	}
	dict_add(&v->acyclic, service->name, service);
	return 0;
}

static void check_service(struct validation *v, struct object *service)
{
	check_includes(v, service, 0);
}

static void check_set(struct validation *v, struct object *set)
{
	const struct item *family = object_find(set, ITEM_FAMILY, ""), *entry;

	if (object_has_any(set, ITEM_NAME) && ++v->named_sets == NAMED_SETS_MAX + 1)
		fail_with(v->error, ERROR_INVALID, "over %d sets have names; join some of them",
			  NAMED_SETS_MAX);
	if (!family)
		return;
	object_for_each(entry, set, ITEM_ENTRY)
		if (entry->value.prefix.family != family->value.number && !item_is_host_list(entry))
			fail_at(v->error, entry->line, ERROR_CONFLICT,
				"%s: entry %s is not %s; use a second set", set->title, entry->text,
				family->text);
}

static void check_snats(struct validation *v, const struct object *zone)
{
	struct dict by_source = { 0 };
	const struct item *item;

	object_for_each(item, zone, ITEM_SNAT) {
		const struct snat *snat = item->value.detail;
		char source[ADDRESS_TEXT_MAX];
		const struct item *earlier;

		if (snat->source.family)
			prefix_text(&snat->source, source);
		else
			sprintf(source, "any of family %d", snat->first.family);
		earlier = dict_get(&by_source, source);
		if (earlier)
			fail_at(v->error, item->line, ERROR_CONFLICT,
				"%s: snat %s is for the same sources as snat %s; remove one",
				zone->title, item->text, earlier->text);
		else
			dict_add_copy(&by_source, source, item);
	}
	dict_free_keys(&by_source);
}

static void check_zone(struct validation *v, struct object *zone)
{
	const struct item *item;
	uint64_t exits = 0;

	check_snats(v, zone);
	tally_add(&v->priorities[0], (uint32_t)object_number(zone, ITEM_INGRESS_PRIORITY) + 1ULL);
	tally_add(&v->priorities[1], (uint32_t)object_number(zone, ITEM_EGRESS_PRIORITY) + 1ULL);
	if (!zone_is_bound(zone))
		return;
	object_for_each(item, zone, ITEM_FORWARD_TO)
		exits += hash_bytes(item->text, strlen(item->text));
	tally_add(&v->exit_lists, exits);
	v->bound_zones++;
}

static void check_routes(struct validation *v, struct object *routes)
{
	const struct item *item, *earlier;
	struct dict by_key = { 0 };
	char key[ROUTE_KEY_MAX];

	if (routes->items.count > ROUTES_MAX) {
		fail_with(v->error, ERROR_INVALID, "there are over %d routes; use a routing daemon",
			  ROUTES_MAX);
		return;
	}
	object_for_each(item, routes, ITEM_ROUTE) {
		const struct route *route = item->value.detail;

		if (!route->via.family && !route->device[0])
			fail_at(v->error, item->line, ERROR_INVALID,
				"route %s leads nowhere; add via ADDRESS or dev IF", item->text);
		if (prefix_is_link_local(&route->via) && !route->device[0])
			fail_at(v->error, item->line, ERROR_INVALID,
				"route %s: a link-local next hop needs dev IF", item->text);
		earlier = dict_get(&by_key, route_key(route, key));
		if (earlier)
			fail_at(v->error, item->line, ERROR_CONFLICT,
				"route %s collides with route %s; delete that, or give one a metric",
				item->text, earlier->text);
		else
			dict_add_copy(&by_key, key, item);
	}
	dict_free_keys(&by_key);
}

static bool has_chain(const struct object *direct, int family, const char *name)
{
	char text[VALUE_TEXT_MAX];

	snprintf(text, sizeof(text), "%s filter %s", family == AF_INET ? "ipv4" : "ipv6", name);
	return object_find(direct, ITEM_DIRECT_CHAIN, text);
}

int direct_check_chains(const struct object *direct, const struct item *item, struct error *error)
{
	const struct direct_rule *rule = item->value.detail;
	const char *missing = NULL;

	if (rule->action == DIRECT_JUMP && !has_chain(direct, rule->chain.family, rule->target))
		missing = rule->target;
	if (!rule->chain.hook && !has_chain(direct, rule->chain.family, rule->chain.name))
		missing = rule->chain.name;
	if (missing)
		return fail_at(
			error, item->line, ERROR_NOT_FOUND,
			"direct rule %.200s: %s is neither a chain that was added, nor a chain or "
			"target that gwnat can translate",
			item->text, missing);
	/* That rules loops out. */
	if (rule->action == DIRECT_JUMP && !rule->chain.hook)
		return fail_at(
			error, item->line, ERROR_INVALID,
			"direct rule %.200s: only INPUT, FORWARD and OUTPUT can jump to a chain",
			item->text);
	return 0;
}

static void check_direct(struct validation *v, struct object *direct)
{
	const struct item *item;

	if (direct->counts[ITEM_DIRECT_CHAIN] > DIRECT_CHAINS_MAX)
		fail_with(v->error, ERROR_INVALID, "there are over %d direct chains; use sets",
			  DIRECT_CHAINS_MAX);
	object_for_each(item, direct, ITEM_DIRECT_RULE)
		direct_check_chains(direct, item, v->error);
}

static void (*const checks[OBJECT_KIND_COUNT])(struct validation *v, struct object *object) = {
	[OBJECT_ZONE] = check_zone,	[OBJECT_ROUTES] = check_routes,
	[OBJECT_POLICY] = check_policy, [OBJECT_SERVICE] = check_service,
	[OBJECT_SET] = check_set,	[OBJECT_DIRECT] = check_direct,
};

int model_check_count(const struct model *model, enum object_kind kind, unsigned int line,
		      struct error *error)
{
	if (model_first_of(model, (int)kind + 1) - model_first_of(model, kind) <= OBJECTS_MAX)
		return 0;
	return fail_at(error, line, ERROR_INVALID, "there are over %d %s; join some of them",
		       OBJECTS_MAX, object_classes[kind].plural);
}

static void check_object(struct validation *v, struct object *object)
{
	const struct item *item;

	for (int id = 0; id < ITEM_ID_COUNT; id++) {
		if (object->counts[id] > ITEMS_MAX && id != ITEM_SOURCE && id != ITEM_ENTRY) {
			fail_with(v->error, ERROR_INVALID,
				  "%s has over %d %s items; use wider prefixes, ranges or a set",
				  object->title, ITEMS_MAX, item_kinds[id].name);
			return;
		}
	}
	dict_for_each(item, &object->items) {
		check_reference(v, object, item);
		if (item_kind(item)->exclusive)
			check_exclusive(v, object, item);
	}
	if (checks[object->kind])
		checks[object->kind](v, object);
}

int model_validate(const struct model *model, struct error *error)
{
	struct validation v = { .model = model, .error = error };
	unsigned int errors = error->count;

	for (int kind = 0; kind < OBJECT_KIND_COUNT; kind++)
		if (model_check_count(model, kind, 0, error))
			return -1;
	for (size_t i = 0; i < model->count; i++) {
		bool had_none = !error->count;

		check_object(&v, model->objects[i]);
		if (had_none && error->count)
			error->about = object_classes[model->objects[i]->kind].name;
	}
	if (v.priorities[0].used > ZONE_PRIORITIES_MAX ||
	    v.priorities[1].used > ZONE_PRIORITIES_MAX)
		fail_with(error, ERROR_INVALID,
			  "the zones have over %d different priorities; give some the same",
			  ZONE_PRIORITIES_MAX);
	tally_clear(&v.priorities[0]);
	tally_clear(&v.priorities[1]);
	if (v.exit_lists.used * v.bound_zones > EXIT_PLACES_MAX)
		fail_with(error, ERROR_INVALID,
			  "%zu zones have %zu different lists of forward-to zones, and the product "
			  "is at most %d; use policies for some",
			  v.bound_zones, v.exit_lists.used, EXIT_PLACES_MAX);
	ha_validate(model, error);
	uplinks_validate(model, error);
	shaping_validate(model, error);
	dict_clear(&v.owners);
	dict_clear(&v.acyclic);
	tally_clear(&v.exit_lists);
	return error->count == errors ? 0 : -1;
}
