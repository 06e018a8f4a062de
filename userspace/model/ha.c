// SPDX-License-Identifier: GPL-2.0
#include "model/ha.h"

#define PRIORITY_MAX 250
#define PRIORITY_SPAN 240

static int place_of(const struct object *ha, const char *name)
{
	const struct item *item;
	int place = 0;

	object_for_each(item, ha, ITEM_MEMBER)
		place += strcmp(((const struct member *)item->value.detail)->name, name) < 0;
	return place;
}

int share_priority(const struct object *ha, const struct share *share, const char *member)
{
	int count = (int)ha->counts[ITEM_MEMBER];
	int rank = (place_of(ha, member) - place_of(ha, share->member) + count) % count;

	/* VRRP spaces its standbys out in time by their priorities, so these lie far apart. */
	return PRIORITY_MAX - rank * (PRIORITY_SPAN / count);
}
