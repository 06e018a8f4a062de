// SPDX-License-Identifier: GPL-2.0
#include "gwctl/ha/group.h"

#include "control/protocol.h"
#include "model/ha.h"
#include "netlink/route.h"

bool group_holds(const struct group *group, const struct prefix *address)
{
	return host_has_address(&group->addresses, address);
}

bool group_serves(const struct group *group, const struct share *share)
{
	return group_holds(group, &share->ipv4.inside.address);
}

bool group_floats(const struct group *group, const struct prefix *address)
{
	const struct item *item;

	object_for_each(item, group->ha, ITEM_SHARE)
		if (share_floats(item->value.detail, address))
			return true;
	return false;
}

/* keepalived takes a floating address away as it starts, and with it whoever is logged in there. */
void group_check_interfaces(const struct group *group, json_t *problems)
{
	static const enum item_id ids[] = { ITEM_INSIDE, ITEM_OUTSIDE, ITEM_SYNC };

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		const char *name = object_text(group->ha, ids[i]);
		bool own = false, floating = false;

		host_addresses_for_each(has, &group->addresses) {
			if (has->address.family == AF_INET && streq(has->interface, name))
				*(group_floats(group, &has->address) ? &floating : &own) = true;
		}
		if (!if_nametoindex(name))
			json_array_append_new(
				problems,
				json_sprintf("this host has no interface %s; correct %s in [ha]",
					     name, item_kinds[ids[i]].name));
		else if (floating && !own)
			json_array_append_new(
				problems,
				json_sprintf("%s has only floating addresses, which keepalived "
					     "takes away; give it one of its own",
					     name));
	}
}

int group_find_self(struct group *group, const char *name, struct error *error)
{
	const struct item *item;

	group->is_named = name;
	object_for_each(item, group->ha, ITEM_MEMBER) {
		const struct member *member = item->value.detail;

		if (name ? streq(name, member->name) : group_holds(group, &member->address))
			group->self = member;
	}
	if (group->self)
		return 0;
	if (name)
		return fail_with(error, ERROR_NOT_FOUND, "no member \"%.100s\"; see gwctl ha show",
				 name);
	return fail_with(error, ERROR_NOT_FOUND,
			 "this host has no member's address; give %s its own, or say --member NAME",
			 object_text(group->ha, ITEM_SYNC));
}

int group_init(struct group *group, json_t *section, struct error *error)
{
	json_t *request =
		json_pack("{s:s, s:O}", "kind", object_classes[OBJECT_HA].name, "items", section);
	struct netlink rtnl = { 0 };

	json_object_del(section, "name");
	group->ha = object_from_request(request, error);
	json_decref(request);
	if (!group->ha)
		return -1;
	if (!ha_is_on(group->ha))
		return fail_with(
			error, ERROR_NOT_FOUND,
			"there is no group; describe one in the section [ha] (see man gwnat.conf)");
	if (!netlink_open(&rtnl, NETLINK_ROUTE))
		addresses_read(&rtnl, &group->addresses);
	netlink_close(&rtnl);
	group->gwctl = must(realpath("/proc/self/exe", NULL));
	return 0;
}

void group_uninit(struct group *group)
{
	object_release(group->ha);
	free(group->addresses.list);
	free(group->gwctl);
}
