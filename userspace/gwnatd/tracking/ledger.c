// SPDX-License-Identifier: GPL-2.0
/* Each node's bytes: those of its ended connections, kept here, plus those that conntrack holds. */
#include "gwnatd/tracking/tracking.h"

#define NODES_MAX 100000
#define SAVE_DELAY_USEC (30 * USEC_PER_SECOND)
/* As long as conntrack keeps an idle TCP connection by default. */
#define KILL_MEMORY_USEC (USEC_PER_SECOND * 5 * 24 * 3600)
#define SAVED_NODE "[IIIII]"

static struct node *node_at(struct tracking *tracking, const struct prefix *address)
{
	char name[ADDRESS_TEXT_MAX];
	struct node *node = dict_get(&tracking->nodes, prefix_text(address, name));

	if (node)
		return node;
	if (tracking->nodes.count >= NODES_MAX)
		return &tracking->unlisted;
	node = xzalloc(sizeof(*node));
	node->address = *address;
	memcpy(node->name, name, strlen(name));
	dict_add(&tracking->nodes, node->name, node);
	return node;
}

static void save(struct daemon *daemon)
{
	json_t *nodes = json_object();
	const struct node *node;

	dict_for_each(node, &daemon->tracking->nodes)
		json_object_set_new(nodes, node->name,
				    json_pack(SAVED_NODE, node->closed.out, node->closed.in,
					      node->shown.out, node->shown.in, node->killed_until));
	figures_save(daemon->store.nodes, nodes);
	json_decref(nodes);
	daemon->tracking->save_due = sd_event_source_unref(daemon->tracking->save_due);
}

static int on_save_due(sd_event_source *source, uint64_t now, void *daemon)
{
	save(daemon);
	return 0;
}

static void save_soon(struct daemon *daemon)
{
	if (!daemon->tracking->save_due)
		sd_event_add_time(daemon->loop, &daemon->tracking->save_due, CLOCK_BOOTTIME,
				  boot_time() + SAVE_DELAY_USEC, 0, on_save_due, daemon);
}

void ledger_load(struct daemon *daemon)
{
	json_t *nodes = figures_load(daemon->store.nodes), *saved;
	const char *name;

	json_object_foreach(nodes, name, saved) {
		struct parsed address = { 0 };
		struct node *node;

		if (!parse_address(name, &address))
			continue;
		node = node_at(daemon->tracking, &address.value.prefix);
		json_unpack(saved, SAVED_NODE, &node->closed.out, &node->closed.in,
			    &node->shown.out, &node->shown.in, &node->killed_until);
	}
	json_decref(nodes);
}

void ledger_close(struct daemon *daemon)
{
	struct tracking *tracking = daemon->tracking;
	struct node *node;

	if (tracking->save_due)
		save(daemon);
	dict_for_each(node, &tracking->nodes)
		free(node);
	dict_clear(&tracking->nodes);
	free(tracking->killed);
}

static void add(struct node *node, bool ended, uint64_t out, uint64_t in, bool open)
{
	struct volume *volume = ended ? &node->closed : &node->live;

	volume->out += out;
	volume->in += in;
	node->connections += open;
}

static void book(struct tracking *tracking, const struct connection *c, bool ended, bool open)
{
	add(node_at(tracking, &c->node.address), ended, c->out_bytes, c->in_bytes, open);
	if (c->between_nodes)
		add(node_at(tracking, &c->remote.address), ended, c->in_bytes, c->out_bytes, open);
}

void ledger_note_end(struct daemon *daemon, const struct connection *connection)
{
	struct tracking *tracking = daemon->tracking;

	if (tracking->counting)
		*array_push(tracking->ended, tracking->ended_count) = *connection;
	else
		book(tracking, connection, true, false);
	save_soon(daemon);
}

static void clear_count(struct node *node)
{
	node->live = (struct volume){ 0 };
	node->connections = 0;
}

void ledger_count_begin(struct daemon *daemon)
{
	struct node *node;

	dict_for_each(node, &daemon->tracking->nodes)
		clear_count(node);
	clear_count(&daemon->tracking->unlisted);
	daemon->tracking->counting = true;
}

void ledger_count(struct daemon *daemon, const struct connection *connection, bool open)
{
	book(daemon->tracking, connection, false, open);
}

/* A total that has fallen means an end that we missed. What was shown of it stays. */
static uint64_t total(uint64_t *closed, uint64_t live, uint64_t shown)
{
	if (*closed + live < shown)
		*closed = shown - live;
	return *closed + live;
}

static void sum_up(struct node *node)
{
	node->shown.out = total(&node->closed.out, node->live.out, node->shown.out);
	node->shown.in = total(&node->closed.in, node->live.in, node->shown.in);
}

static void book_ended(struct tracking *tracking, const struct tally *seen, bool were_seen)
{
	for (size_t i = 0; i < tracking->ended_count; i++)
		if (!!tally_count(seen, tracking->ended[i].key) == were_seen)
			book(tracking, &tracking->ended[i], true, false);
}

/* A connection that ended meanwhile counts once: as live if the count saw it, or else as closed. */
void ledger_count_end(struct daemon *daemon, const struct tally *seen, bool complete)
{
	struct tracking *tracking = daemon->tracking;
	struct node *node;

	tracking_catch_up(daemon);
	book_ended(tracking, seen, false);
	if (complete) {
		dict_for_each(node, &tracking->nodes)
			sum_up(node);
		sum_up(&tracking->unlisted);
		save_soon(daemon);
	}
	book_ended(tracking, seen, true);
	free(tracking->ended);
	tracking->ended = NULL;
	tracking->ended_count = 0;
	tracking->counting = false;
}

void ledger_note_kill(struct daemon *daemon, const struct prefix *address)
{
	node_at(daemon->tracking, address)->killed_until = boot_time() + KILL_MEMORY_USEC;
	save(daemon);
}

const struct prefix *ledger_killed(struct daemon *daemon, size_t *count)
{
	struct tracking *tracking = daemon->tracking;
	uint64_t now = boot_time();
	const struct node *node;

	free(tracking->killed);
	tracking->killed = NULL;
	*count = 0;
	dict_for_each(node, &tracking->nodes)
		if (node->killed_until > now)
			*array_push(tracking->killed, *count) = node->address;
	return tracking->killed;
}
