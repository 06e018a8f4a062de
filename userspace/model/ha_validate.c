// SPDX-License-Identifier: GPL-2.0
/* Whether the parts of a group fit together, and fit the zones. */
#include "model/ha_validate.h"

#include "model/ha.h"
#include "model/zone.h"

static void complain(struct error *error, const struct item *item, const char *format, ...)
	PRINTF(3, 4);

static void complain(struct error *error, const struct item *item, const char *format, ...)
{
	va_list arguments;
	char *cause;

	va_start(arguments, format);
	cause = xvasprintf(format, arguments);
	va_end(arguments);
	fail_at(error, item->line, ERROR_CONFLICT, "ha: %s %.100s: %s", item_kind(item)->name,
		item->text, cause);
	free(cause);
}

static bool is_complete(const struct object *ha, const struct item *first, struct error *error)
{
	static const enum item_id needed[] = { ITEM_INSIDE, ITEM_OUTSIDE, ITEM_SYNC, ITEM_SHARE };
	unsigned int errors = error->count;

	for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
		if (!object_has_any(ha, needed[i]))
			fail_at(error, first->line, ERROR_INVALID, "ha: a group needs %s = %s",
				item_kinds[needed[i]].name, item_kinds[needed[i]].argument);
	if (ha->counts[ITEM_MEMBER] < 2 || ha->counts[ITEM_MEMBER] > MEMBERS_MAX)
		fail_at(error, first->line, ERROR_INVALID,
			"ha: a group needs 2 to %d of member = %s", MEMBERS_MAX,
			item_kinds[ITEM_MEMBER].argument);
	if (ha->counts[ITEM_SHARE] > SHARES_MAX)
		fail_at(error, first->line, ERROR_INVALID, "ha: a group has at most %d shares",
			SHARES_MAX);
	return error->count == errors;
}

static void check_interfaces(const struct model *model, const struct object *ha,
			     struct error *error)
{
	const struct item *outside = object_find(ha, ITEM_OUTSIDE, "");
	const struct item *sync = object_find(ha, ITEM_SYNC, "");
	const struct object *zone = zone_of_interface(model, outside->text);
	const char *inside = object_text(ha, ITEM_INSIDE);

	if (streq(outside->text, inside))
		complain(error, outside, "that is the inside interface too; name the uplink");
	if (streq(sync->text, inside) || streq(sync->text, outside->text))
		complain(error, sync,
			 "whoever can send there can open connections; give it a link or a "
			 "VLAN of its own");
	if (zone && !object_flag(zone, ITEM_MASQUERADE))
		complain(error, outside,
			 "its %s does not masquerade; put it in one that does, as "
			 "external",
			 zone->title);
	else if (zone && object_has_any(zone, ITEM_SNAT))
		complain(error, outside,
			 "its %s has snat, whose address would not move; make that a "
			 "share",
			 zone->title);
}

static void check_members(const struct object *ha, struct error *error)
{
	const struct item *item, *earlier;

	object_for_each(item, ha, ITEM_MEMBER) {
		const struct member *member = item->value.detail;

		object_for_each(earlier, ha, ITEM_MEMBER) {
			const struct member *other = earlier->value.detail;

			if (other == member)
				break;
			if (streq(member->name, other->name) ||
			    prefix_equal(&member->address, &other->address))
				complain(error, item,
					 "member %s has the same name or address; change one",
					 earlier->text);
		}
	}
}

static bool has_member(const struct object *ha, const char *name)
{
	const struct item *item;

	object_for_each(item, ha, ITEM_MEMBER)
		if (streq(((const struct member *)item->value.detail)->name, name))
			return true;
	return false;
}

static bool has_either(const struct share *share, const struct floating_pair *pair)
{
	return share_floats(share, &pair->inside.address) ||
	       share_floats(share, &pair->public.address);
}

static bool is_public_inside(const struct floating_pair *pair)
{
	struct prefix subnet = prefix_shortened(pair->inside.address, pair->inside.subnet_length);

	return subnet.family && prefix_contains(&subnet, &pair->public.address);
}

/* The longest prefix wins, so only equal ones are in doubt. */
static bool have_same_nodes(const struct share *a, const struct share *b)
{
	for (size_t i = 0; i < a->node_count; i++)
		for (size_t j = 0; j < b->node_count; j++)
			if (prefix_equal(&a->nodes[i], &b->nodes[j]))
				return true;
	return (share_takes_the_rest(a, AF_INET) && share_takes_the_rest(b, AF_INET)) ||
	       (share_takes_the_rest(a, AF_INET6) && share_takes_the_rest(b, AF_INET6));
}

static const char *clash(const struct share *a, const struct share *b)
{
	if (has_either(a, &b->ipv4) || has_either(a, &b->ipv6))
		return "one of these addresses; give each share its own";
	if (share_router_id(a) == share_router_id(b))
		return "an inside address with the same last number, which is the VRRP ID; change one";
	return have_same_nodes(a, b) ? "the same nodes; end each line with its own prefixes" : NULL;
}

static void check_share(const struct object *ha, const struct item *item, struct error *error)
{
	const struct share *share = item->value.detail;
	const struct item *other;

	if (!has_member(ha, share->member))
		complain(error, item, "there is no member %s; name one, or add it", share->member);
	if (is_public_inside(&share->ipv4) || is_public_inside(&share->ipv6))
		complain(error, item,
			 "the public address lies in the inside subnet; give the uplink's");
	object_for_each(other, ha, ITEM_MEMBER)
		if (share_floats(share, &((const struct member *)other->value.detail)->address))
			complain(error, item,
				 "member %s has that address for good; give a free one",
				 other->text);
	object_for_each(other, ha, ITEM_SHARE) {
		if (other == item)
			break;
		if (clash(share, other->value.detail))
			complain(error, item, "share %.100s has %s", other->text,
				 clash(share, other->value.detail));
	}
}

void ha_validate(const struct model *model, struct error *error)
{
	const struct object *ha = model_ha(model);
	const struct item *item, *first = NULL;

	dict_for_each(item, &ha->items)
		first = first ? first : item;
	if (!first || !is_complete(ha, first, error))
		return;
	check_interfaces(model, ha, error);
	check_members(ha, error);
	object_for_each(item, ha, ITEM_SHARE)
		check_share(ha, item, error);
}
