// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/conntrack/nodes.h"

#include "gwnatd/store/counter_file.h"
#include "model/address_syntax.h"

#define NODES_MAX 100000
#define SAVE_DELAY_USEC (30 * USEC_PER_SECOND)
/* As long as conntrack keeps an idle TCP connection by default. */
#define KILL_MEMORY_USEC (USEC_PER_SECOND * 5 * 24 * 3600)
#define SAVED_NODE "[IIIII]"

static struct node *node_at(struct nodes *nodes, const struct prefix *address)
{
	char name[ADDRESS_TEXT_MAX];
	struct node *node = dict_get(&nodes->by_name, prefix_text(address, name));

	if (node)
		return node;
	if (nodes->by_name.count >= NODES_MAX)
		return &nodes->unlisted;
	node = xzalloc(sizeof(*node));
	node->address = *address;
	memcpy(node->name, name, strlen(name));
	dict_add(&nodes->by_name, node->name, node);
	return node;
}

static void save(struct nodes *nodes)
{
	json_t *all = json_object();
	const struct node *node;

	dict_for_each(node, &nodes->by_name)
		json_object_set_new(all, node->name,
				    json_pack(SAVED_NODE, node->closed.out, node->closed.in,
					      node->shown.out, node->shown.in, node->killed_until));
	counter_file_save(nodes->file, all);
	json_decref(all);
	timer_set(&nodes->save, UINT64_MAX);
}

static void on_save_due(void *nodes)
{
	save(nodes);
}

static void save_soon(struct nodes *nodes)
{
	timer_within(&nodes->save, SAVE_DELAY_USEC);
}

void nodes_open(struct nodes *nodes, sd_event *loop, struct kept_file *file)
{
	json_t *all = counter_file_load(file), *saved;
	const char *name;

	*nodes = (struct nodes){ .file = file };
	timer_init(&nodes->save, loop, on_save_due, nodes);
	json_object_foreach(all, name, saved) {
		struct parsed address = { 0 };
		struct node *node;

		if (!parse_address(name, &address))
			continue;
		node = node_at(nodes, &address.value.prefix);
		json_unpack(saved, SAVED_NODE, &node->closed.out, &node->closed.in,
			    &node->shown.out, &node->shown.in, &node->killed_until);
	}
	json_decref(all);
}

void nodes_close(struct nodes *nodes)
{
	struct node *node;

	if (timer_is_set(&nodes->save))
		save(nodes);
	timer_uninit(&nodes->save);
	dict_for_each(node, &nodes->by_name)
		free(node);
	dict_clear(&nodes->by_name);
	free(nodes->killed);
}

static void add(struct node *node, bool ended, uint64_t out, uint64_t in, bool open)
{
	struct volume *volume = ended ? &node->closed : &node->live;

	volume->out += out;
	volume->in += in;
	node->connections += open;
}

static void book(struct nodes *nodes, const struct connection *c, bool ended, bool open)
{
	add(node_at(nodes, &c->node.address), ended, c->out_bytes, c->in_bytes, open);
	if (c->between_nodes)
		add(node_at(nodes, &c->remote.address), ended, c->in_bytes, c->out_bytes, open);
}

void nodes_note_end(struct nodes *nodes, const struct connection *connection)
{
	if (nodes->counting)
		*array_push(nodes->ended, nodes->ended_count) = *connection;
	else
		book(nodes, connection, true, false);
	save_soon(nodes);
}

static void clear_count(struct node *node)
{
	node->live = (struct volume){ 0 };
	node->connections = 0;
}

void nodes_count_begin(struct nodes *nodes)
{
	struct node *node;

	dict_for_each(node, &nodes->by_name)
		clear_count(node);
	clear_count(&nodes->unlisted);
	nodes->counting = true;
}

void nodes_count(struct nodes *nodes, const struct connection *connection, bool open)
{
	book(nodes, connection, false, open);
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

static void book_ended(struct nodes *nodes, const struct tally *seen, bool were_seen)
{
	for (size_t i = 0; i < nodes->ended_count; i++)
		if (!!tally_count(seen, nodes->ended[i].key) == were_seen)
			book(nodes, &nodes->ended[i], true, false);
}

/* A connection that ended meanwhile counts once: as live if the count saw it, or else as closed. */
void nodes_count_end(struct nodes *nodes, const struct tally *seen, bool complete)
{
	struct node *node;

	book_ended(nodes, seen, false);
	if (complete) {
		dict_for_each(node, &nodes->by_name)
			sum_up(node);
		sum_up(&nodes->unlisted);
		save_soon(nodes);
	}
	book_ended(nodes, seen, true);
	free(nodes->ended);
	nodes->ended = NULL;
	nodes->ended_count = 0;
	nodes->counting = false;
}

void nodes_note_kill(struct nodes *nodes, const struct address_list *addresses)
{
	for (size_t i = 0; i < addresses->count; i++)
		node_at(nodes, &addresses->prefixes[i])->killed_until =
			boot_time() + KILL_MEMORY_USEC;
	save(nodes);
}

const struct prefix *nodes_killed(struct nodes *nodes, size_t *count)
{
	uint64_t now = boot_time();
	const struct node *node;

	free(nodes->killed);
	nodes->killed = NULL;
	*count = 0;
	dict_for_each(node, &nodes->by_name)
		if (node->killed_until > now)
			*array_push(nodes->killed, *count) = node->address;
	return nodes->killed;
}
