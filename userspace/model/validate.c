// SPDX-License-Identifier: GPL-2.0
#include "model/zone.h"

#define INCLUDE_DEPTH_MAX 16

struct validation {
	const struct model *model;
	struct error *error;
	struct dict owners; /* struct object, by the key of an exclusive item */
	struct dict acyclic; /* services whose includes have been followed, by name */
};

static void check_reference(struct validation *v, const struct object *object,
			    const struct item *item)
{
	enum object_kind kind;
	const char *name = item_reference(item, &kind);

	if (!name ||
	    (object->kind == OBJECT_POLICY && kind == OBJECT_ZONE && zone_name_is_symbolic(name)))
		return;
	if (!model_find(v->model, kind, name))
		model_fail_missing(v->model, kind, name, object->title, item->line, v->error);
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

static void check_policy(struct validation *v, struct object *policy)
{
	const struct item *from_host = object_find(policy, ITEM_FROM, ZONE_HOST);
	const struct item *to_host = object_find(policy, ITEM_TO, ZONE_HOST);
	const struct item *masquerade = object_find(policy, ITEM_MASQUERADE, "");

	check_policy_end(v, policy, ITEM_FROM);
	check_policy_end(v, policy, ITEM_TO);
	if (from_host && to_host)
		fail_at(v->error, to_host->line, ERROR_CONFLICT,
			"%s: HOST can be at only one end; loopback traffic always passes",
			policy->title);
	if (masquerade && (from_host || to_host))
		fail_at(v->error, masquerade->line, ERROR_CONFLICT,
			"%s: masquerade is for forwarded traffic; name zones in place of HOST",
			policy->title);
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

	if (!family)
		return;
	object_for_each(entry, set, ITEM_ENTRY)
		if (entry->value.prefix.family != family->value.number)
			fail_at(v->error, entry->line, ERROR_CONFLICT,
				"%s: entry %s is not %s; use a second set", set->title, entry->text,
				family->text);
}

static void (*const checks[OBJECT_KIND_COUNT])(struct validation *v, struct object *object) = {
	[OBJECT_POLICY] = check_policy,
	[OBJECT_SERVICE] = check_service,
	[OBJECT_SET] = check_set,
};

int model_validate(const struct model *model, struct error *error)
{
	struct validation v = { .model = model, .error = error };
	unsigned int errors = error->count;

	for (size_t i = 0; i < model->count; i++) {
		struct object *object = model->objects[i];
		const struct item *item;

		dict_for_each(item, &object->items) {
			check_reference(&v, object, item);
			if (item_kind(item)->exclusive)
				check_exclusive(&v, object, item);
		}
		if (checks[object->kind])
			checks[object->kind](&v, object);
	}
	dict_clear(&v.owners);
	dict_clear(&v.acyclic);
	return error->count == errors ? 0 : -1;
}
