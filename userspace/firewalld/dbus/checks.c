// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/checks.h"

#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/settings.h"
#include "model/rich.h"
#include "model/zone.h"

bool object_lacks(const struct object *object, const struct item *item)
{
	const struct item *own = object ? dict_get(&object->items, item->key) : NULL;

	return !own || !streq(own->text, item->text);
}

bool check_references(struct call *call, const struct item *item)
{
	struct reference references[REFERENCES_MAX];

	for (size_t i = item_references(item, references); i--;) {
		const struct reference *to = &references[i];

		if ((to->kind != OBJECT_ZONE || !zone_name_is_symbolic(to->name)) &&
		    !daemon_has(call, to->kind, to->name))
			return call_refuse(call, api_kinds[to->kind].invalid,
					   "'%s' not among existing %s", to->name,
					   object_classes[to->kind].plural);
	}
	return true;
}

/* gwnatd would move the interface. */
static bool check_bindings(struct call *call, const struct object *old, const struct object *next)
{
	const struct item *item;

	object_for_each(item, next, ITEM_INTERFACE) {
		const char *zone = object_lacks(old, item) ? daemon_zone_of(call, item) : "";

		if (!zone || *zone)
			return call_refuse(call, "ZONE_CONFLICT", "'%s' already bound to '%s'",
					   item->text, zone ? zone : "");
	}
	return true;
}

static bool check_forwards(struct call *call, const struct object *old, const struct object *next)
{
	bool to_host = object_find(next, ITEM_TO, ZONE_HOST), redirected = false;
	const struct item *item;

	if (!object_has_any(next, ITEM_TO))
		return true;
	object_for_each(item, next, ITEM_TO)
		redirected |= object_lacks(old, item);
	dict_for_each(item, &next->items) {
		const struct port_forward *forward = item_port_forward(item);

		if (forward && (redirected || object_lacks(old, item)) &&
		    to_host == !!forward->to_address.family)
			return call_refuse(
				call, "INVALID_FORWARD", "%s: %s %s", next->title, item->text,
				to_host ? "leads elsewhere, but the egress zone is HOST" :
					  "needs an address to go to, or the egress zone HOST");
	}
	return true;
}

/* A packet would have to be sent to both. */
static bool check_destinations(struct call *call, const struct object *old,
			       const struct object *next)
{
	const struct item *item;

	object_for_each(item, next, ITEM_RULE) {
		const struct rich_rule *rule = item->value.detail;
		const struct object *service;

		if (rule->element != RICH_SERVICE || !object_lacks(old, item) ||
		    (!rule->destination.prefix.family && !rule->destination.set[0]))
			continue;
		service = daemon_find(call, OBJECT_SERVICE, rule->service);
		if (service && object_has_any(service, ITEM_DESTINATION))
			return call_refuse(call, "INVALID_RULE",
					   "%s has its own destination; leave the rule's out",
					   service->title);
	}
	return true;
}

static bool is_daily(const struct rate *limit)
{
	return limit->count == 1 && limit->seconds == 86400;
}

static bool check_rules(struct call *call, const struct object *old, const struct object *next)
{
	const struct item *item;

	object_for_each(item, next, ITEM_RULE) {
		const struct rich_rule *rule = item->value.detail;

		if (!object_lacks(old, item))
			continue;
		if (!rule->element && !rule->action && !rule->priority)
			return call_refuse(
				call, "INVALID_RULE",
				"a rule that only logs needs a service, a port or a priority");
		if (rule->reject && !rule->family)
			return call_refuse(call, "INVALID_RULE",
					   "a reject type needs the rule's family");
		if (is_daily(&rule->limit) || is_daily(&rule->log.limit) ||
		    is_daily(&rule->audit.limit))
			return call_refuse(call, "INVALID_LIMIT",
					   "1/d is too slow; the least is 2/d");
	}
	return true;
}

/* By address, so that a prefix comes just before those inside it. */
static int compare_entries(const void *a, const void *b)
{
	const struct prefix *x = &(*(const struct item *const *)a)->value.prefix;
	const struct prefix *y = &(*(const struct item *const *)b)->value.prefix;
	int order = x->family != y->family ? x->family - y->family :
					     memcmp(x->address, y->address, sizeof(x->address));

	return order ? order : x->length - y->length;
}

/* The client checks a saved set itself, and firewalld does not know what a timed one holds. */
static bool check_entries(struct call *call, const struct object *old, const struct object *next)
{
	const struct item **entries = NULL, *item, *outer = NULL;
	size_t count = 0;

	if (call->permanent || !object_has_any(next, ITEM_ENTRY) || settings_entry_timeout(next))
		return true;
	object_for_each(item, next, ITEM_ENTRY)
		if (!item_is_host_list(item))
			*array_push(entries, count) = item;
	if (count)
		qsort(entries, count, sizeof(const struct item *), compare_entries);
	for (size_t i = 0; i < count; i++) {
		if (!outer || !prefix_contains(&outer->value.prefix, &entries[i]->value.prefix))
			outer = entries[i];
		else if (object_lacks(old, outer) || object_lacks(old, entries[i]))
			call_note_refusal(call, "INVALID_ENTRY", "%s and %s overlap; keep one",
					  outer->text, entries[i]->text);
	}
	free(entries);
	return !call->refusal;
}

bool check_change(struct call *call, const struct object *old, const struct object *next)
{
	return check_bindings(call, old, next) && check_forwards(call, old, next) &&
	       check_rules(call, old, next) && check_destinations(call, old, next) &&
	       check_entries(call, old, next);
}
