// SPDX-License-Identifier: GPL-2.0
/* Which zone may go out through which, and which policies take the place of cluster-out. */
#include "model/way_out.h"

#include "model/rich.h"
#include "model/zone.h"

static bool end_covers(const struct object *policy, enum item_id end, const struct object *zone)
{
	return object_find(policy, end, zone->name) || object_find(policy, end, ZONE_ANY);
}

bool policy_covers(const struct object *policy, const struct object *from, const struct object *to)
{
	return end_covers(policy, ITEM_FROM, from) && end_covers(policy, ITEM_TO, to);
}

bool policy_is_narrowed(const struct object *policy)
{
	return object_has_any(policy, ITEM_POLICY_SOURCE) ||
	       object_has_any(policy, ITEM_POLICY_DESTINATION);
}

bool policy_allows(const struct object *policy)
{
	const struct item *item;

	if (policy_is_narrowed(policy) && object_number(policy, ITEM_TARGET) == TARGET_ACCEPT)
		return true;
	object_for_each(item, policy, ITEM_RULE)
		if (((const struct rich_rule *)item->value.detail)->action == RICH_ACCEPT)
			return true;
	return object_has_any(policy, ITEM_SERVICE) || object_has_any(policy, ITEM_PORT) ||
	       object_has_any(policy, ITEM_SOURCE_PORT) || object_has_any(policy, ITEM_PROTOCOL);
}

static bool is_any(const struct rich_address *address)
{
	return !address->prefix.family && !*address->set;
}

static bool decides_every_packet(const struct rich_rule *rule)
{
	return !rule->element && rule->family != AF_INET6 && is_any(&rule->source) &&
	       is_any(&rule->destination) && !rule->limit.count &&
	       (rule->action == RICH_ACCEPT || rule->action == RICH_REJECT ||
		rule->action == RICH_DROP);
}

enum target policy_ending(const struct object *policy)
{
	const struct rich_rule *first = NULL;
	const struct item *item;

	if (policy_is_narrowed(policy))
		return TARGET_DEFAULT;
	object_for_each(item, policy, ITEM_RULE) {
		const struct rich_rule *rule = item->value.detail;

		if (decides_every_packet(rule) && (!first || rule->priority < first->priority))
			first = rule;
	}
	if (!first)
		return object_number(policy, ITEM_TARGET);
	return first->action == RICH_ACCEPT ? TARGET_ACCEPT :
	       first->action == RICH_DROP   ? TARGET_DROP :
					      TARGET_REJECT;
}

/* One that does nothing at all can only be an allow-list with nothing on it. */
bool policy_looks_like_allow_list(const struct object *policy)
{
	if (object_number(policy, ITEM_TARGET) != TARGET_DEFAULT)
		return !policy_is_narrowed(policy) || policy_allows(policy);
	return policy_allows(policy) ||
	       (!object_has_any(policy, ITEM_RULE) && !object_has_any(policy, ITEM_ICMP_BLOCK) &&
		!object_masquerades(policy) && !object_forwards_ports(policy));
}

static bool displaces_cluster_out(const struct object *policy, const struct object *from,
				  const struct object *to)
{
	enum allow_list said;

	if (!policy_covers(policy, from, to))
		return false;
	said = object_number(policy, ITEM_ALLOW_LIST);
	if (said != ALLOW_LIST_AUTO)
		return said == ALLOW_LIST_YES;
	return object_find(policy, ITEM_FROM, from->name) &&
	       object_find(policy, ITEM_TO, to->name) && policy_looks_like_allow_list(policy);
}

const struct object *allow_list_between(const struct model *model, const struct object *from,
					const struct object *to)
{
	const struct object *policy;

	model_for_each(policy, model, OBJECT_POLICY)
		if (displaces_cluster_out(policy, from, to))
			return policy;
	return NULL;
}

bool cluster_out_covers(const struct model *model, const struct object *from,
			const struct object *to)
{
	const struct object *policy = model_find(model, OBJECT_POLICY, POLICY_CLUSTER_OUT);

	return policy && object_find(policy, ITEM_TO, ZONE_UPLINK) &&
	       end_covers(policy, ITEM_FROM, from) && from != to && object_masquerades(to);
}

bool cluster_out_applies(const struct model *model, const struct object *from,
			 const struct object *to)
{
	return cluster_out_covers(model, from, to) && !allow_list_between(model, from, to);
}

enum way_out way_out_of(const struct model *model, const struct object *from,
			const struct object *to)
{
	const struct object *policy, *first = NULL;
	bool listed = false;

	model_for_each(policy, model, OBJECT_POLICY) {
		if (!policy_covers(policy, from, to))
			continue;
		listed |= policy_allows(policy);
		if (policy_ending(policy) != TARGET_DEFAULT &&
		    (!first ||
		     object_number(policy, ITEM_PRIORITY) < object_number(first, ITEM_PRIORITY)))
			first = policy;
	}
	if (first ? policy_ending(first) == TARGET_ACCEPT :
		    object_find(from, ITEM_FORWARD_TO, to->name) ||
			    cluster_out_applies(model, from, to) ||
			    object_number(from, ITEM_TARGET) == TARGET_ACCEPT)
		return WAY_OUT_ALL;
	return listed || (!first && allow_list_between(model, from, to)) ? WAY_OUT_LISTED :
									   WAY_OUT_NONE;
}
