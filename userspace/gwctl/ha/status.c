// SPDX-License-Identifier: GPL-2.0
/* gwctl ha status */
#include "gwctl/ha/status.h"

#include "base/json.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/report.h"
#include "gwctl/common/table.h"
#include "gwctl/ha/conntrackd.h"
#include "gwctl/ha/fitness.h"
#include "gwctl/ha/peers.h"
#include "gwctl/ha/track.h"
#include "gwctl/ha/write.h"
#include "model/ha.h"

struct view {
	const struct group *group;
	struct peer peers[MEMBERS_MAX];
	size_t peer_count;
	uint8_t priorities[256];
	char *unfitness, *lag; /* this host's, or NULL */
	bool syncing; /* this host's conntrackd answers */
	json_t *members, *shares, *problems;
};

#define complain(view, ...) json_array_append_new((view)->problems, json_sprintf(__VA_ARGS__))

/* Each member has its own priority for a share, so a heartbeat says who sent it. */
static const char *holder_heard(const struct view *v, const struct share *share)
{
	for (const struct peer *peer = v->peers; peer < v->peers + v->peer_count; peer++)
		for (int standing = 0; standing < STANDING_COUNT; standing++)
			if (share_priority(v->group->ha, share, peer->member->name, standing) ==
			    v->priorities[share_router_id(share)])
				return peer->member->name;
	return NULL;
}

static json_t *address_json(const struct floating *floating)
{
	char text[ADDRESS_TEXT_MAX];

	return floating->address.family ? json_string(prefix_text(&floating->address, text)) :
					  json_null();
}

static void describe_share(struct view *v, const struct share *share)
{
	char inside[ADDRESS_TEXT_MAX];
	bool held = group_serves(v->group, share);
	const char *other = holder_heard(v, share);

	prefix_text(&share->ipv4.inside.address, inside);
	json_array_append_new(v->shares,
			      json_pack("{s:s, s:o, s:o, s:o, s:s, s:s?}", "inside", inside,
					"public", address_json(&share->ipv4.public), "inside6",
					address_json(&share->ipv6.inside), "public6",
					address_json(&share->ipv6.public), "member", share->member,
					"active", held ? v->group->self->name : other));
	if (held && other)
		complain(v,
			 "%s holds %s too, so it does not hear this host; check its rules and the "
			 "inside switch",
			 other, inside);
	else if (!held && !other)
		complain(v, "no member is heard to hold %s; see systemctl status keepalived",
			 inside);
}

static const char *sync_state(struct view *v, const struct peer *peer)
{
	const char *name = peer ? peer->member->name : v->group->self->name;

	if (peer && !peer->answers) {
		complain(v,
			 "%s does not answer on %s, so no connection is copied to it or from it; "
			 "check it and the link",
			 name, object_text(v->group->ha, ITEM_SYNC));
		return "unreachable";
	}
	if (peer ? peer->port_closed : !v->syncing) {
		complain(
			v,
			"conntrackd does not answer on %s; there, run: systemctl restart conntrackd",
			name);
		return "stopped";
	}
	if (!peer && v->lag) {
		complain(v, "this host takes over only if no other can: %s", v->lag);
		return "behind";
	}
	return "ok";
}

/* @peer is NULL for this host. */
static void describe_member(struct view *v, const struct member *member, const struct peer *peer)
{
	const char *sync = sync_state(v, peer);
	const char *role = streq(sync, "ok") && (peer || !v->unfitness) ? "standby" : "unfit";
	char address[ADDRESS_TEXT_MAX];
	const json_t *share;
	size_t i;

	if (peer && !peer->answers)
		role = "unknown";
	json_array_foreach(v->shares, i, share)
		if (streq(json_text(share, "active"), member->name))
			role = "active";
	json_array_append_new(v->members,
			      json_pack("{s:s, s:s, s:s, s:s}", "name", member->name, "address",
					prefix_text(&member->address, address), "role", role,
					"sync", sync));
}

static void print_members(const json_t *result)
{
	struct table table = { 0 };
	const json_t *member;
	size_t i;

	table_text_column(&table, "MEMBER");
	table_text_column(&table, "ROLE");
	table_text_column(&table, "SYNC");
	json_array_foreach(json_object_get(result, "members"), i, member) {
		const char *name = json_text(member, "name"), *sync = json_text(member, "sync");

		table_add(&table, "%s%s", name,
			  streq(name, json_text(result, "member")) ? " (this host)" : "");
		table_add(&table, "%s", json_text(member, "role"));
		table_add(&table, "%s", sync)->style = streq(sync, "ok") ? STYLE_GOOD : STYLE_BAD;
	}
	table_finish(&table);
}

static void print_pair(struct table *table, const json_t *share, const char *inside,
		       const char *public)
{
	const char *active = json_text(share, "active"), *own = json_text(share, "member");

	if (!*json_text(share, inside))
		return;
	table_add(table, "%s", json_text(share, inside));
	table_add(table, "%s", json_text(share, public));
	if (streq(active, own))
		table_add(table, "%s", own);
	else
		table_add(table, "%s, for %s", *active ? active : "nobody", own)->style =
			*active ? STYLE_DOUBTFUL : STYLE_BAD;
}

static void print_shares(const json_t *result)
{
	struct table table = { 0 };
	const json_t *share;
	size_t i;

	table_text_column(&table, "INSIDE");
	table_text_column(&table, "PUBLIC");
	table_text_column(&table, "HELD BY");
	json_array_foreach(json_object_get(result, "shares"), i, share) {
		print_pair(&table, share, "inside", "public");
		print_pair(&table, share, "inside6", "public6");
	}
	table_finish(&table);
}

static void render_group(const struct invocation *in)
{
	const json_t *problem;
	size_t i;

	print_members(in->result);
	putchar('\n');
	print_shares(in->result);
	if (json_object_get(in->result, "copies"))
		printf("\nThis host announces %lld connections, and has copies of %lld.\n",
		       json_count(in->result, "announced"), json_count(in->result, "copies"));
	json_array_foreach(json_object_get(in->result, "problems"), i, problem)
		printf("%s%s\n", i ? "" : "\n", json_string_value(problem));
}

int show_group(struct invocation *in, const struct group *group)
{
	struct view v = { .group = group };
	struct conntrackd_report report;
	const struct peer *peer = v.peers;
	const struct item *item;
	int error;

	object_for_each(item, group->ha, ITEM_MEMBER)
		if (item->value.detail != group->self)
			v.peers[v.peer_count++].member = item->value.detail;
	error = ask_peers(group, v.peers, v.peer_count, v.priorities);
	if (error) {
		fprintf(stderr, "gwctl: cannot listen for the other members: %s\n",
			strerror(-error));
		return EXIT_REFUSED;
	}
	json_decref(in->result);
	in->result = json_pack("{s:s, s:o, s:o, s:o}", "member", group->self->name, "members",
			       v.members = json_array(), "shares", v.shares = json_array(),
			       "problems", v.problems = json_array());
	v.unfitness = any_unfitness(group);
	v.lag = tracked_lag(group);
	if (v.unfitness)
		complain(&v, "this host cannot serve: %s", v.unfitness);
	group_check_interfaces(group, v.problems);
	find_outdated(group, v.problems);
	object_for_each(item, group->ha, ITEM_SHARE)
		describe_share(&v, item->value.detail);
	v.syncing = conntrackd_ask(group, &report);
	if (v.syncing) {
		json_object_set_new(in->result, "announced", json_integer(report.announced));
		json_object_set_new(in->result, "copies", json_integer(report.copies));
	}
	object_for_each(item, group->ha, ITEM_MEMBER)
		describe_member(&v, item->value.detail,
				item->value.detail == group->self ? NULL : peer++);
	print_result(in, render_group);
	free(v.unfitness);
	free(v.lag);
	return json_array_size(v.problems) ? EXIT_REFUSED : 0;
}
