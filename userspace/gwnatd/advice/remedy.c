// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/remedy.h"

#include "gwnatd/advice/listening.h"
#include "model/edit.h"
#include "model/validate.h"
#include "model/way_out.h"
#include "model/zone.h"

struct refusal {
	const struct probe *probe;
	const struct model *model;
	const struct simulation *sim;
};

/* Each gives the items to add, or NULL if it does not suit the case. */
typedef struct object *remedy_fn(const struct refusal *c);

/* Whether others in its zone may be anybody, or are there to be shut out. */
static bool is_among_strangers(const struct refusal *c)
{
	const struct object *zone = c->sim->filter.zone;

	return c->probe->from_afar ||
	       (zone &&
		(object_masquerades(zone) || object_number(zone, ITEM_TARGET) > TARGET_ACCEPT ||
		 (zone == zone_default(c->model) && !object_has_any(zone, ITEM_SOURCE))));
}

/* Whether a zone's target refused to forward it, and nothing before that had a say. */
static bool lacks_a_way(const struct refusal *c)
{
	const struct object *refuser = c->sim->filter.origin.object;

	return c->sim->way == WAY_FORWARD && c->sim->to_zone && refuser &&
	       refuser->kind == OBJECT_ZONE;
}

static struct object *with_item(enum object_kind kind, const char *name, enum item_id id,
				const char *value)
{
	struct object *wanted = object_new(kind, name);

	object_add_text(wanted, id, "%s", value);
	return wanted;
}

static struct object *opening_port(const struct refusal *c, struct object *wanted)
{
	if (c->sim->sent_to.port)
		open_port(wanted, c->model, c->probe->protocol, c->sim->sent_to.port);
	else
		object_add_text(wanted, ITEM_PROTOCOL, "%u", c->probe->protocol);
	return wanted;
}

static struct object *opening_only_this(const struct refusal *c, struct object *wanted,
					int priority)
{
	const struct endpoint *to = &c->sim->sent_to;
	char source[ADDRESS_TEXT_MAX], destination[ADDRESS_TEXT_MAX], what[64];

	if (to->port)
		snprintf(what, sizeof(what), "port port=%u protocol=%s", to->port,
			 protocol_name(c->probe->protocol));
	else
		snprintf(what, sizeof(what), "protocol value=%u", c->probe->protocol);
	object_add_text(
		wanted, ITEM_RULE,
		"rule priority=%d family=%s source address=%s destination address=%s %s accept",
		priority, to->address.family == AF_INET ? "ipv4" : "ipv6",
		prefix_text(&c->probe->source.address, source),
		prefix_text(&to->address, destination), what);
	return wanted;
}

/* For all of an inside zone, but for one sender only among strangers. */
static struct object *opening(const struct refusal *c, struct object *wanted)
{
	return is_among_strangers(c) ? opening_only_this(c, wanted, 0) : opening_port(c, wanted);
}

static struct object *open_the_refuser(const struct refusal *c)
{
	const struct origin *origin = &c->sim->filter.origin;

	if (!origin->object || lacks_a_way(c) || origin->item)
		return NULL;
	return opening(c, object_new(origin->object->kind, origin->object->name));
}

static struct object *precede_the_refusal(const struct refusal *c)
{
	const struct origin *origin = &c->sim->filter.origin;
	int priority = 0;

	if (!origin->object || origin->object->kind == OBJECT_DIRECT || lacks_a_way(c))
		return NULL;
	if (origin->item && origin->item->id == ITEM_RULE)
		priority = ((const struct rich_rule *)origin->item->value.detail)->priority;
	return opening_only_this(c, object_new(origin->object->kind, origin->object->name),
				 priority > 0 ? 0 : priority - 1);
}

static struct object *join_internal(const struct refusal *c)
{
	const struct object *from = c->sim->filter.zone;

	if (!lacks_a_way(c) || c->probe->from_afar || zone_is_bound(from) ||
	    object_masquerades(from) || !object_masquerades(c->sim->to_zone))
		return NULL;
	return with_item(OBJECT_ZONE, "internal", ITEM_INTERFACE, c->probe->arrival);
}

/* cluster-out holds back what the uplink would not translate. */
static struct object *translate_it(const struct refusal *c)
{
	if (!lacks_a_way(c) || c->probe->source.address.family != AF_INET ||
	    !cluster_out_applies(c->model, c->sim->filter.zone, c->sim->to_zone))
		return NULL;
	return with_item(OBJECT_ZONE, c->sim->to_zone->name, ITEM_MASQUERADE, "");
}

static struct object *extend_a_policy(const struct refusal *c)
{
	const struct object *policy;

	if (!lacks_a_way(c) || cluster_out_applies(c->model, c->sim->filter.zone, c->sim->to_zone))
		return NULL;
	model_for_each(policy, c->model, OBJECT_POLICY)
		if (object_find(policy, ITEM_FROM, c->sim->filter.zone->name) &&
		    object_find(policy, ITEM_TO, c->sim->to_zone->name))
			return opening(c, object_new(OBJECT_POLICY, policy->name));
	return NULL;
}

/* Never where it would displace cluster-out, and cut other traffic off. */
static struct object *add_a_policy(const struct refusal *c)
{
	const struct object *from = c->sim->filter.zone, *to = c->sim->to_zone;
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

static struct object *forward_between_zones(const struct refusal *c)
{
	if (!lacks_a_way(c) || is_among_strangers(c))
		return NULL;
	return with_item(OBJECT_ZONE, c->sim->filter.zone->name, ITEM_FORWARD_TO,
			 c->sim->to_zone->name);
}

static bool works(const struct refusal *c, const struct object *wanted)
{
	struct model *model = model_copy(c->model);
	struct ruleset *rules = NULL;
	bool accepted;

	model_add_items(model, wanted);
	if (!model_validate(model, &(struct error){ 0 }))
		rules = rules_for(c->probe->facts, model);
	accepted = rules && simulate(c->probe, rules).by_rules == OUTCOME_ACCEPT;
	ruleset_free(rules);
	model_free(model);
	return accepted;
}

char *remedy_for(const struct probe *probe, const struct model *model, const struct simulation *sim)
{
	static remedy_fn *const remedies[] = {
		open_the_refuser, precede_the_refusal, join_internal,	      translate_it,
		extend_a_policy,  add_a_policy,	       forward_between_zones,
	};
	const struct refusal c = { probe, model, sim };
	char *line = NULL;

	for (size_t i = 0; !line && i < ARRAY_SIZE(remedies); i++) {
		struct object *wanted = remedies[i](&c);

		if (wanted && works(&c, wanted))
			line = object_command(wanted);
		object_release(wanted);
	}
	return line;
}
