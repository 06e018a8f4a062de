// SPDX-License-Identifier: GPL-2.0
/* Questions about zones and the policies between them. */
#include "model/zone.h"

#include "model/address_syntax.h"
#include "model/direct.h"

const struct object *zone_default(const struct model *model)
{
	return model_find(model, OBJECT_ZONE,
			  object_text(model_settings(model), ITEM_DEFAULT_ZONE));
}

struct dict zones_by_interface(const struct model *model)
{
	struct dict index = { 0 };
	const struct item *item;
	struct object *zone;

	model_for_each(zone, model, OBJECT_ZONE)
		object_for_each(item, zone, ITEM_INTERFACE)
			if (!dict_get(&index, item->text))
				dict_add(&index, item->text, zone);
	return index;
}

const struct object *zone_binding(const struct dict *index, const char *interface)
{
	const struct object *zone = dict_get(index, interface);
	char wildcard[32];

	for (int length = (int)strlen(interface); !zone && length >= 0; length--) {
		snprintf(wildcard, sizeof(wildcard), "%.*s+", length, interface);
		zone = dict_get(index, wildcard);
	}
	return zone;
}

const struct object *zone_in_index(const struct model *model, const struct dict *index,
				   const char *interface)
{
	const struct object *zone = zone_binding(index, interface);

	return zone ? zone : zone_default(model);
}

const struct object *zone_of_interface(const struct model *model, const char *interface)
{
	struct dict index = zones_by_interface(model);
	const struct object *zone = zone_in_index(model, &index, interface);

	dict_clear(&index);
	return zone;
}

struct bit_rates zone_rates(const struct object *zone, enum item_id id)
{
	const struct item *item = object_has_any(zone, id) ? object_find(zone, id, "") : NULL;

	return item ? item->value.rates : (struct bit_rates){ 0 };
}

bool zone_bans(const struct object *zone)
{
	return (streq(zone->name, "block") || streq(zone->name, "drop")) &&
	       object_number(zone, ITEM_TARGET) != TARGET_ACCEPT;
}

int zone_rank(const struct object *zone, enum item_id priority)
{
	return zone_bans(zone) ? INT16_MIN - 1 : object_number(zone, priority);
}

/* As in firewalld, the priority decides and then the name. But no wider source lifts a ban. */
bool zone_beats(const struct object *inner, const struct object *outer)
{
	int lead = object_number(outer, ITEM_INGRESS_PRIORITY) -
		   object_number(inner, ITEM_INGRESS_PRIORITY);

	if (zone_bans(inner) && !zone_bans(outer))
		return true;
	return lead ? lead > 0 : strcmp(inner->name, outer->name) < 0;
}

struct claim {
	const struct object *zone;
	unsigned int length;
};

struct claims {
	struct claim *list;
	size_t count;
};

static void claim_if_covers(struct claims *claims, const struct object *zone,
			    const struct prefix *source, const struct prefix *prefix)
{
	if (prefix_contains(source, prefix))
		*array_push(claims->list, claims->count) = (struct claim){ zone, source->length };
}

static void add_claims(struct claims *claims, const struct model *model, const struct object *zone,
		       const struct prefix *prefix)
{
	const struct item *source, *entry;
	const struct object *set;

	object_for_each(source, zone, ITEM_SOURCE) {
		if (source->value.prefix.family) {
			claim_if_covers(claims, zone, &source->value.prefix, prefix);
			continue;
		}
		set = model_find(model, OBJECT_SET, source_set_name(source->text));
		object_for_each(entry, set, ITEM_ENTRY)
			claim_if_covers(claims, zone, &entry->value.prefix, prefix);
	}
}

static int compare_claims(const void *a, const void *b)
{
	const struct claim *x = a, *y = b;

	if (x->length != y->length)
		return x->length < y->length ? -1 : 1;
	return strcmp(x->zone->name, y->zone->name);
}

const struct object *zone_of_source(const struct model *model, const struct prefix *prefix)
{
	const struct object *zone, *winner = NULL;
	struct claims claims = { 0 };

	model_for_each(zone, model, OBJECT_ZONE)
		add_claims(&claims, model, zone, prefix);
	if (claims.count)
		qsort(claims.list, claims.count, sizeof(*claims.list), compare_claims);
	for (size_t i = 0; i < claims.count; i++)
		if (!winner || zone_beats(claims.list[i].zone, winner))
			winner = claims.list[i].zone;
	free(claims.list);
	return winner;
}

const struct object *zone_of_end(const struct model *model, const struct prefix *address,
				 const char *interface, enum item_id priority)
{
	const struct object *by_source = zone_of_source(model, address);
	struct dict index = zones_by_interface(model);
	const struct object *bound = zone_binding(&index, interface);

	dict_clear(&index);
	if (bound &&
	    (!by_source || object_number(bound, priority) < zone_rank(by_source, priority)))
		return bound;
	return by_source ? by_source : zone_default(model);
}

bool zone_is_bound(const struct object *zone)
{
	return object_has_any(zone, ITEM_SOURCE) || object_has_any(zone, ITEM_INTERFACE);
}

bool zone_is_active(const struct model *model, const struct object *zone)
{
	return zone == zone_default(model) || zone_is_bound(zone);
}

static const struct rich_rule *rule_with(const struct item *item, enum rich_part element)
{
	const struct rich_rule *rule = item->id == ITEM_RULE ? item->value.detail : NULL;

	return rule && rule->element == element ? rule : NULL;
}

bool object_has_rule_with(const struct object *object, enum rich_part element)
{
	const struct item *item;

	object_for_each(item, object, ITEM_RULE)
		if (rule_with(item, element))
			return true;
	return false;
}

bool item_masquerades(const struct item *item)
{
	return item->id == ITEM_MASQUERADE || item->id == ITEM_SNAT ||
	       rule_with(item, RICH_MASQUERADE);
}

const struct port_forward *item_port_forward(const struct item *item)
{
	const struct rich_rule *rule = rule_with(item, RICH_FORWARD_PORT);

	if (rule)
		return &rule->forward;
	return item->id == ITEM_FORWARD_PORT ? item->value.detail : NULL;
}

bool object_forwards_ports(const struct object *object)
{
	return object_has_any(object, ITEM_FORWARD_PORT) ||
	       object_has_rule_with(object, RICH_FORWARD_PORT);
}

bool policy_forwards_ports_of(const struct object *policy, const struct object *zone)
{
	return (object_find(policy, ITEM_FROM, zone->name) ||
		(object_find(policy, ITEM_FROM, ZONE_ANY) && object_masquerades(zone))) &&
	       object_forwards_ports(policy);
}

bool zone_has_port_forwards(const struct model *model, const struct object *zone)
{
	const struct object *policy;

	model_for_each(policy, model, OBJECT_POLICY)
		if (policy_forwards_ports_of(policy, zone) && policy_is_active(model, policy))
			return true;
	return object_forwards_ports(zone);
}

bool model_forwards_ports(const struct model *model)
{
	for (size_t i = 0; i < model->count; i++)
		if (object_forwards_ports(model->objects[i]))
			return true;
	return false;
}

bool object_masquerades(const struct object *object)
{
	return object_flag(object, ITEM_MASQUERADE) || object_has_any(object, ITEM_SNAT) ||
	       object_has_rule_with(object, RICH_MASQUERADE);
}

static bool end_is_active(const struct model *model, const struct object *policy, enum item_id end)
{
	const struct item *item;

	object_for_each(item, policy, end)
		if (zone_name_is_symbolic(item->text) ||
		    zone_is_active(model, model_find(model, OBJECT_ZONE, item->text)))
			return true;
	return false;
}

bool policy_is_active(const struct model *model, const struct object *policy)
{
	return end_is_active(model, policy, ITEM_FROM) && end_is_active(model, policy, ITEM_TO);
}

/* To translate IPv6 is to ask for its forwarding; a rule of no family does not. */
static bool translates(const struct object *object, int family)
{
	const struct item *item;

	if (!object_masquerades(object) && !object_forwards_ports(object))
		return false;
	dict_for_each(item, &object->items) {
		const struct port_forward *forward = item_port_forward(item);
		const struct rich_rule *rule = rule_with(item, RICH_MASQUERADE);
		const struct snat *snat = item->id == ITEM_SNAT ? item->value.detail : NULL;

		if ((forward && forward->to_address.family == family) ||
		    (rule && (rule->family ? rule->family : AF_INET) == family) ||
		    (snat && snat->first.family == family) ||
		    (item->id == ITEM_MASQUERADE && family == AF_INET))
			return true;
	}
	return false;
}

static bool joins_zones(const struct object *object)
{
	if (object->kind == OBJECT_ZONE)
		return object_has_any(object, ITEM_FORWARD_TO);
	return !object_find(object, ITEM_FROM, ZONE_HOST) &&
	       !object_find(object, ITEM_TO, ZONE_HOST) &&
	       !object_find(object, ITEM_TO, ZONE_UPLINK);
}

static bool direct_rules_forward(const struct model *model, int family)
{
	const struct item *item;

	object_for_each(item, model_direct(model), ITEM_DIRECT_RULE) {
		const struct direct_rule *rule = item->value.detail;

		if (rule->chain.family == family &&
		    (rule->action == DIRECT_MASQUERADE || rule->action == DIRECT_SNAT ||
		     (rule->action == DIRECT_DNAT && rule->first.family &&
		      rule->chain.hook == DIRECT_PREROUTING)))
			return true;
	}
	return false;
}

bool direct_rules_redirect(const struct model *model)
{
	const struct item *item;

	object_for_each(item, model_direct(model), ITEM_DIRECT_RULE)
		if (((const struct direct_rule *)item->value.detail)->action == DIRECT_DNAT)
			return true;
	return false;
}

bool model_forwards(const struct model *model, int family)
{
	if (direct_rules_forward(model, family))
		return true;
	for (size_t i = 0; i < model->count; i++) {
		const struct object *object = model->objects[i];
		bool active = (object->kind == OBJECT_ZONE && zone_is_active(model, object)) ||
			      (object->kind == OBJECT_POLICY && policy_is_active(model, object));

		if (active &&
		    (translates(object, family) || (family == AF_INET && joins_zones(object))))
			return true;
	}
	return family == AF_INET6 && object_number(model_settings(model), ITEM_FORWARD_IPV6);
}
