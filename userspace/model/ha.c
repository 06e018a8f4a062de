// SPDX-License-Identifier: GPL-2.0
#include "model/ha.h"

/* VRRP spaces its standbys out in time by their priorities, so theirs lie far apart. */
static const struct {
	int highest, span;
} priorities[STANDING_COUNT] = {
	[STANDING_STOPPED] = { 35, 30 },
	[STANDING_BEHIND] = { 110, 30 },
	[STANDING_STOPGAP] = { 130, MEMBERS_MAX - 1 },
	[STANDING_IN_STEP] = { 222, 52 },
	[STANDING_SETTLED] = { 238, MEMBERS_MAX - 1 },
	[STANDING_KEEPER] = { 254, MEMBERS_MAX - 1 },
};

static int place_of(const struct object *ha, const char *name)
{
	const struct item *item;
	int place = 0;

	object_for_each(item, ha, ITEM_MEMBER)
		place += strcmp(((const struct member *)item->value.detail)->name, name) < 0;
	return place;
}

int share_priority(const struct object *ha, const struct share *share, const char *member,
		   enum standing standing)
{
	int count = (int)ha->counts[ITEM_MEMBER];
	int rank = (place_of(ha, member) - place_of(ha, share->member) + count) % count;

	return priorities[standing].highest -
	       (rank ? rank * priorities[standing].span / (count - 1) : 0);
}

bool share_floats(const struct share *share, const struct prefix *address)
{
	const struct floating_pair *pair = share_pair(share, address->family);

	return pair && (prefix_equal(&pair->inside.address, address) ||
			prefix_equal(&pair->public.address, address));
}

bool share_takes_the_rest(const struct share *share, int family)
{
	for (size_t i = 0; i < share->node_count; i++)
		if (share->nodes[i].family == family)
			return false;
	return share_pair(share, family);
}

const struct share *share_of_node(const struct object *ha, const struct prefix *node)
{
	const struct share *best = NULL;
	const struct item *item;
	int longest = -1;

	object_for_each(item, ha, ITEM_SHARE) {
		const struct share *share = item->value.detail;

		if (!best && share_takes_the_rest(share, node->family))
			best = share;
		for (size_t i = 0; i < share->node_count; i++) {
			if (share->nodes[i].length > longest &&
			    prefix_contains(&share->nodes[i], node)) {
				longest = share->nodes[i].length;
				best = share;
			}
		}
	}
	return best;
}

bool ha_has_ipv6(const struct object *ha)
{
	const struct item *item;

	object_for_each(item, ha, ITEM_SHARE)
		if (share_pair(item->value.detail, AF_INET6))
			return true;
	return false;
}
