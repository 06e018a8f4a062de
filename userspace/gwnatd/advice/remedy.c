// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/remedy.h"

#include "model/direct.h"
#include "model/edit.h"
#include "model/validate.h"
#include "model/way_out.h"
#include "model/zone.h"

#define ELEMENT_TEXT_MAX 48

/* Each gives the items to add, or NULL if it does not suit the case. */
typedef struct object *remedy_fn(const struct refusal *r);

static bool is_ping(const struct probe *probe)
{
	return probe->protocol ==
	       (probe->source.address.family == AF_INET ? IPPROTO_ICMP : IPPROTO_ICMPV6);
}

static const char *family_of(const struct refusal *r)
{
	return r->probe->source.address.family == AF_INET ? "ipv4" : "ipv6";
}

/* Returns @text. */
static const char *rich_element(const struct probe *probe, uint16_t port,
				char text[ELEMENT_TEXT_MAX])
{
	if (port)
		snprintf(text, ELEMENT_TEXT_MAX, "port port=%u protocol=%s", port,
			 protocol_name(probe->protocol));
	else if (is_ping(probe))
		snprintf(text, ELEMENT_TEXT_MAX, "icmp-type name=echo-request");
	else
		snprintf(text, ELEMENT_TEXT_MAX, "protocol value=%u", probe->protocol);
	return text;
}

static struct object *with_rule(const struct refusal *r, struct object *wanted, int priority,
				const struct endpoint *to)
{
	char source[ADDRESS_TEXT_MAX], destination[ADDRESS_TEXT_MAX], element[ELEMENT_TEXT_MAX];

	object_add_text(
		wanted, ITEM_RULE,
		"rule priority=%d family=%s source address=%s destination address=%s %s accept",
		priority, family_of(r), prefix_text(&r->probe->source.address, source),
		prefix_text(&to->address, destination), rich_element(r->probe, to->port, element));
	return wanted;
}

/* Whether its uplink translates only others, so that it would leave with a private address. */
static bool needs_translation(const struct refusal *r)
{
	const struct prefix *source = &r->probe->source.address;
	const struct object *from = r->sim->filter.zone;

	if (r->sim->way != WAY_FORWARD || !from || !r->to_zone || r->sim->translation.last ||
	    !object_masquerades(r->to_zone) || !prefix_is_private(source))
		return false;
	return source->family == AF_INET || (r->sim->filter.origin.object == from &&
					     cluster_out_applies(r->model, from, r->to_zone));
}

/* Named after @stem, and like no other of its kind. */
static struct object *new_object(const struct model *model, enum object_kind kind, const char *stem)
{
	char name[NAME_LENGTH_MAX + 1];

	snprintf(name, sizeof(name), "%.56s", stem);
	for (unsigned short number = 2; model_find(model, kind, name); number++)
		snprintf(name, sizeof(name), "%.56s-%hu", stem, number);
	return object_new(kind, name);
}

/* An empty one that the packet meets before it is refused; or NULL. */
static struct object *new_policy(const struct refusal *r)
{
	const struct object *refuser = r->sim->filter.origin.object, *zone = r->sim->filter.zone;
	const char *from = r->sim->way == WAY_OUTPUT ? ZONE_HOST : zone ? zone->name : NULL;
	const char *to = r->sim->way == WAY_INPUT ? ZONE_HOST :
			 r->to_zone		  ? r->to_zone->name :
						    NULL;
	char stem[NAME_LENGTH_MAX + 1];
	struct object *policy;

	if (!from || !to)
		return NULL;
	snprintf(stem, sizeof(stem), "%.26s-to-%.26s", from, to);
	policy = new_object(r->model, OBJECT_POLICY, stem);
	object_add_text(policy, ITEM_FROM, "%s", from);
	object_add_text(policy, ITEM_TO, "%s", to);
	if (refuser && refuser->kind == OBJECT_POLICY && object_number(refuser, ITEM_PRIORITY) < 0)
		object_add_text(policy, ITEM_PRIORITY, "%d",
				object_number(refuser, ITEM_PRIORITY) - 1);
	return policy;
}

/* Unlike a rich rule, it can have a set of names, and translate just what it lets through. */
static struct object *narrowed_policy(const struct refusal *r, const char *destination)
{
	struct object *policy = new_policy(r);
	char source[ADDRESS_TEXT_MAX], element[ELEMENT_TEXT_MAX];

	if (!policy)
		return NULL;
	object_add_text(policy, ITEM_POLICY_SOURCE, "%s",
			prefix_text(&r->probe->source.address, source));
	object_add_text(policy, ITEM_POLICY_DESTINATION, "%s", destination);
	if (r->sim->sent_to.port)
		object_add_text(policy, ITEM_PORT, "%u/%s", r->sim->sent_to.port,
				protocol_name(r->probe->protocol));
	else
		object_add_text(policy, ITEM_RULE, "rule %s accept",
				rich_element(r->probe, 0, element));
	if (needs_translation(r))
		object_add_text(policy, ITEM_RULE, "rule family=%s masquerade", family_of(r));
	return policy;
}

static struct object *translate_it(const struct refusal *r)
{
	char destination[ADDRESS_TEXT_MAX];

	if (!needs_translation(r))
		return NULL;
	return narrowed_policy(r, prefix_text(&r->sim->sent_to.address, destination));
}

static struct object *precede_the_refusal(const struct refusal *r)
{
	const struct origin *origin = &r->sim->filter.origin;
	const struct object *refuser = origin->object;
	bool is_for_host;
	int priority = origin->item ? -1 : 0;

	if (!refuser || refuser->kind == OBJECT_DIRECT)
		return NULL;
	/* Rules for traffic to this host see a forwarded port as its client sent it. */
	is_for_host = refuser->kind == OBJECT_ZONE || object_find(refuser, ITEM_TO, ZONE_HOST);
	if (is_for_host && r->sim->way == WAY_FORWARD && !r->sim->port_forward.last)
		return NULL;
	if (origin->item && origin->item->id == ITEM_RULE) {
		priority = ((const struct rich_rule *)origin->item->value.detail)->priority;
		priority = priority > 0 ? 0 : priority - 1;
	}
	return with_rule(r, object_new(refuser->kind, refuser->name), priority,
			 is_for_host ? &r->probe->destination : &r->sim->sent_to);
}

static struct object *extend_a_policy(const struct refusal *r)
{
	const struct object *from = r->sim->filter.zone, *policy;

	if (!from || !r->to_zone)
		return NULL;
	model_for_each(policy, r->model, OBJECT_POLICY)
		if (object_find(policy, ITEM_FROM, from->name) &&
		    object_find(policy, ITEM_TO, r->to_zone->name) && !policy_is_narrowed(policy))
			return with_rule(r, object_new(OBJECT_POLICY, policy->name), 0,
					 &r->sim->sent_to);
	return NULL;
}

static struct object *add_a_policy(const struct refusal *r)
{
	struct object *policy = new_policy(r);

	return policy ? with_rule(r, policy, 0, &r->sim->sent_to) : NULL;
}

/* The text of a direct rule begins with its family, table and chain. */
static struct object *precede_a_direct_rule(const struct refusal *r)
{
	char source[ADDRESS_TEXT_MAX], destination[ADDRESS_TEXT_MAX], match[ELEMENT_TEXT_MAX] = "";
	char number[PROTOCOL_TEXT_MAX];
	const struct item *refuser = r->sim->filter.origin.item;
	const struct endpoint *to = &r->sim->sent_to;
	struct object *wanted;
	int length = 0;

	if (!refuser || refuser->id != ITEM_DIRECT_RULE)
		return NULL;
	for (int word = 0; word < 3; word++)
		length += (int)strcspn(refuser->text + length, " ") + 1;
	if (to->port)
		snprintf(match, sizeof(match), " --dport %u", to->port);
	else if (is_ping(r->probe))
		snprintf(match, sizeof(match), " --icmp%s-type echo-request",
			 to->address.family == AF_INET6 ? "v6" : "");
	wanted = object_new(OBJECT_DIRECT, "");
	object_add_text(wanted, ITEM_DIRECT_RULE, "%.*s%d -s %s -d %s -p %s%s -j ACCEPT", length,
			refuser->text,
			((const struct direct_rule *)refuser->value.detail)->priority - 1,
			prefix_text(&r->probe->source.address, source),
			prefix_text(&to->address, destination),
			protocol_text(r->probe->protocol, number), match);
	return wanted;
}

/* A policy that begins to allow something may become an allow-list, and shut out all the rest. */
static bool begins_an_allow_list(const struct model *before, const struct model *after,
				 const char *name)
{
	const struct object *policy = model_find(after, OBJECT_POLICY, name);
	const struct item *from_item, *to_item;

	object_for_each(from_item, policy, ITEM_FROM) {
		object_for_each(to_item, policy, ITEM_TO) {
			const struct object *from = model_find(after, OBJECT_ZONE, from_item->text);
			const struct object *to = model_find(after, OBJECT_ZONE, to_item->text);

			if (from && to && object_masquerades(to) &&
			    allow_list_between(after, from, to) &&
			    !allow_list_between(before, from, to))
				return true;
		}
	}
	return false;
}

static bool lets_through(const struct refusal *r, const struct model *model)
{
	struct ruleset *rules;
	struct simulation sim;
	bool passes;

	if (model_validate(model, &(struct error){ 0 }))
		return false;
	rules = rules_for(r->facts, model);
	sim = simulate(r->probe, rules);
	passes = sim.by_rules == OUTCOME_ACCEPT && (sim.translation.last || !needs_translation(r));
	ruleset_free(rules);
	return passes;
}

/* The line that adds @wanted to @base, if that works. It uses up @wanted, which may be NULL. */
static char *line_if_it_works(const struct refusal *r, const struct model *base,
			      struct object *wanted)
{
	struct model *model;
	char *line;

	if (!wanted)
		return NULL;
	model = model_copy(base);
	model_add_items(model, wanted);
	if (wanted->kind == OBJECT_POLICY && begins_an_allow_list(base, model, wanted->name)) {
		object_add_text(wanted, ITEM_ALLOW_LIST, "no");
		model_add_items(model, wanted);
	}
	line = lets_through(r, model) ? object_command(wanted, "add") : NULL;
	model_free(model);
	object_release(wanted);
	return line;
}

/* A set that has the packet's name and nothing else, new or not. NULL if the site has no names. */
static struct object *set_for_name(const struct refusal *r)
{
	bool has_names = false;
	struct object *set;

	model_for_each(set, r->model, OBJECT_SET) {
		if (set->items.count == 1 && object_find(set, ITEM_NAME, r->probe->name))
			return object_hold(set);
		has_names |= object_has_any(set, ITEM_NAME);
	}
	if (!has_names || !parse_dns_name(r->probe->name, &(struct parsed){ 0 }) ||
	    *r->probe->name == '*')
		return NULL;
	set = new_object(r->model, OBJECT_SET, r->probe->name);
	object_add_text(set, ITEM_NAME, "%s", r->probe->name);
	return set;
}

/* The address of a name outside may be another tomorrow. */
static char *allow_by_name(const struct refusal *r)
{
	bool goes_out = r->sim->way == WAY_FORWARD && r->to_zone && object_masquerades(r->to_zone);
	struct object *set =
		goes_out && r->probe->name && strchr(r->probe->name, '.') ? set_for_name(r) : NULL;
	char *destination, *line;
	struct model *model;

	if (!set)
		return NULL;
	model = model_copy(r->model);
	model_put(model, set);
	destination = xasprintf("set:%s", set->name);
	line = line_if_it_works(r, model, narrowed_policy(r, destination));
	if (line && !model_find(r->model, OBJECT_SET, set->name)) {
		char *first = object_command(set, "add"), *second = line;

		line = xasprintf("%s && %s", first, second);
		free(first);
		free(second);
	}
	free(destination);
	model_free(model);
	object_release(set);
	return line;
}

char *remedy_for(const struct refusal *refusal)
{
	static remedy_fn *const remedies[] = { translate_it, precede_the_refusal, extend_a_policy,
					       add_a_policy, precede_a_direct_rule };
	char *line = allow_by_name(refusal);

	for (size_t i = 0; !line && i < ARRAY_SIZE(remedies); i++)
		line = line_if_it_works(refusal, refusal->model, remedies[i](refusal));
	return line;
}
