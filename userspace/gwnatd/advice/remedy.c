// SPDX-License-Identifier: GPL-2.0
/* Tries changes on a copy of the model, narrowest first, until one lets the packet through. */
#include "gwnatd/advice/journey.h"
#include "model/edit.h"

struct case_file {
	const struct journey *journey;
	const struct model *model;
	const struct fate *fate;
};

/* Each gives the items to add, or NULL if it does not suit the case. */
typedef struct object *remedy_fn(const struct case_file *c);

/* Whether others in its zone may be anybody, or are there to be shut out. */
static bool is_among_strangers(const struct case_file *c)
{
	const struct object *zone = c->fate->filter.zone;

	return c->journey->from_afar ||
	       (zone &&
		(object_masquerades(zone) || object_number(zone, ITEM_TARGET) > TARGET_ACCEPT ||
		 (zone == zone_default(c->model) && !object_has_any(zone, ITEM_SOURCE))));
}

/* Whether a zone's target refused to forward it, and nothing before that had a say. */
static bool lacks_a_way(const struct case_file *c)
{
	const struct object *refuser = c->fate->filter.origin.object;

	return c->fate->way == WAY_FORWARD && c->fate->to_zone && refuser &&
	       refuser->kind == OBJECT_ZONE;
}

static struct object *with_item(enum object_kind kind, const char *name, enum item_id id,
				const char *value)
{
	struct object *wanted = object_new(kind, name);

	object_add_text(wanted, id, "%s", value);
	return wanted;
}

static struct object *opening_port(const struct case_file *c, struct object *wanted)
{
	if (c->fate->sent_to.port)
		open_port(wanted, c->model, c->journey->protocol, c->fate->sent_to.port);
	else
		object_add_text(wanted, ITEM_PROTOCOL, "%u", c->journey->protocol);
	return wanted;
}

static struct object *opening_only_this(const struct case_file *c, struct object *wanted,
					int priority)
{
	const struct endpoint *to = &c->fate->sent_to;
	char source[ADDRESS_TEXT_MAX], destination[ADDRESS_TEXT_MAX], what[64];

	if (to->port)
		snprintf(what, sizeof(what), "port port=%u protocol=%s", to->port,
			 protocol_name(c->journey->protocol));
	else
		snprintf(what, sizeof(what), "protocol value=%u", c->journey->protocol);
	object_add_text(
		wanted, ITEM_RULE,
		"rule priority=%d family=%s source address=%s destination address=%s %s accept",
		priority, to->address.family == AF_INET ? "ipv4" : "ipv6",
		prefix_text(&c->journey->source.address, source),
		prefix_text(&to->address, destination), what);
	return wanted;
}

/* For all of an inside zone, but for one sender only among strangers. */
static struct object *opening(const struct case_file *c, struct object *wanted)
{
	return is_among_strangers(c) ? opening_only_this(c, wanted, 0) : opening_port(c, wanted);
}

static struct object *open_the_refuser(const struct case_file *c)
{
	const struct origin *origin = &c->fate->filter.origin;

	if (!origin->object || lacks_a_way(c) || origin->item)
		return NULL;
	return opening(c, object_new(origin->object->kind, origin->object->name));
}

static struct object *precede_the_refusal(const struct case_file *c)
{
	const struct origin *origin = &c->fate->filter.origin;
	int priority = 0;

	if (!origin->object || origin->object->kind == OBJECT_DIRECT || lacks_a_way(c))
		return NULL;
	if (origin->item && origin->item->id == ITEM_RULE)
		priority = ((const struct rich_rule *)origin->item->value.detail)->priority;
	return opening_only_this(c, object_new(origin->object->kind, origin->object->name),
				 priority > 0 ? 0 : priority - 1);
}

static struct object *join_internal(const struct case_file *c)
{
	const struct object *from = c->fate->filter.zone;

	if (!lacks_a_way(c) || c->journey->from_afar || zone_is_bound(from) ||
	    object_masquerades(from) || !object_masquerades(c->fate->to_zone))
		return NULL;
	return with_item(OBJECT_ZONE, "internal", ITEM_INTERFACE, c->journey->arrival);
}

/* cluster-out holds back what the uplink would not translate. */
static struct object *translate_it(const struct case_file *c)
{
	if (!lacks_a_way(c) || c->journey->source.address.family != AF_INET ||
	    !cluster_out_applies(c->model, c->fate->filter.zone, c->fate->to_zone))
		return NULL;
	return with_item(OBJECT_ZONE, c->fate->to_zone->name, ITEM_MASQUERADE, "");
}

static struct object *extend_a_policy(const struct case_file *c)
{
	const struct object *policy;

	if (!lacks_a_way(c))
		return NULL;
	model_for_each(policy, c->model, OBJECT_POLICY)
		if (object_find(policy, ITEM_FROM, c->fate->filter.zone->name) &&
		    object_find(policy, ITEM_TO, c->fate->to_zone->name))
			return opening(c, object_new(OBJECT_POLICY, policy->name));
	return NULL;
}

/* Never where it would displace cluster-out, and cut other traffic off. */
static struct object *add_a_policy(const struct case_file *c)
{
	const struct object *from = c->fate->filter.zone, *to = c->fate->to_zone;
	char name[NAME_LENGTH_MAX + 1];
	struct object *wanted;

	if (!lacks_a_way(c) || cluster_out_applies(c->model, from, to))
		return NULL;
	snprintf(name, sizeof(name), "%.30s-to-%.30s", from->name, to->name);
	if (model_find(c->model, OBJECT_POLICY, name))
		return NULL;
	wanted = with_item(OBJECT_POLICY, name, ITEM_FROM, from->name);
	object_add_text(wanted, ITEM_TO, "%s", to->name);
	return opening(c, wanted);
}

static struct object *forward_between_zones(const struct case_file *c)
{
	if (!lacks_a_way(c) || is_among_strangers(c))
		return NULL;
	return with_item(OBJECT_ZONE, c->fate->filter.zone->name, ITEM_FORWARD_TO,
			 c->fate->to_zone->name);
}

static bool works(const struct case_file *c, const struct object *wanted)
{
	struct model *model = model_copy(c->model);
	struct ruleset *rules = NULL;
	bool accepted;

	model_add_items(model, wanted);
	if (!model_validate(model, &(struct error){ 0 }))
		rules = rules_for(c->journey->daemon, model);
	accepted = rules && journey_follow(c->journey, model, rules).by_rules == OUTCOME_ACCEPT;
	ruleset_free(rules);
	model_free(model);
	return accepted;
}

char *remedy_for(const struct journey *journey, const struct model *model, const struct fate *fate)
{
	static remedy_fn *const remedies[] = {
		open_the_refuser, precede_the_refusal, join_internal,	      translate_it,
		extend_a_policy,  add_a_policy,	       forward_between_zones,
	};
	const struct case_file c = { journey, model, fate };
	char *line = NULL;

	for (size_t i = 0; !line && i < ARRAY_SIZE(remedies); i++) {
		struct object *wanted = remedies[i](&c);

		if (wanted && works(&c, wanted))
			line = object_command(wanted);
		object_release(wanted);
	}
	return line;
}
