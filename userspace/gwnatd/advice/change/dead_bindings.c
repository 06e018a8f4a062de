// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/change/dead_bindings.h"

#include "base/warnings.h"
#include "gwnatd/advice/bindings.h"

static bool was_dead(const struct review *r, const struct object *zone, const struct item *binding)
{
	const struct object *old = model_find(r->before, OBJECT_ZONE, zone->name);
	struct dead_binding dead;

	if (!old || !object_has(old, binding) ||
	    !binding_is_dead(r->facts->host, r->before, old, binding, &dead))
		return false;
	free(dead.cause);
	free(dead.cure);
	return true;
}

static void check_binding(const struct review *r, const struct object *zone,
			  const struct item *binding, bool strict, struct error *error)
{
	struct dead_binding dead;

	if (!binding_is_dead(r->facts->host, r->after, zone, binding, &dead))
		return;
	if (!was_dead(r, zone, binding)) {
		if (strict && dead.is_total)
			fail_with(error, ERROR_CONFLICT, "%s; run: %s", dead.cause, dead.cure);
		else
			warnings_add(r->warnings, "%s; to change that: %s", dead.cause, dead.cure);
	}
	free(dead.cause);
	free(dead.cure);
}

int check_bindings(const struct review *r, bool strict, struct error *error)
{
	struct dict zones = zones_to_review(r->after, r->before);
	unsigned int errors = error->count;
	const struct object *zone;
	const struct item *binding;

	dict_for_each(zone, &zones)
		object_for_each(binding, zone, ITEM_INTERFACE)
			check_binding(r, zone, binding, strict, error);
	dict_clear(&zones);
	return error->count == errors ? 0 : -1;
}
