// SPDX-License-Identifier: GPL-2.0
/* A datagram holds entries' lines, or one of two words. Only members reach the port: see ruleset/ha.c. */
#include "gwnatd/dns/peers.h"

#include <errno.h>
#include <netinet/in.h>
#include <unistd.h>

#include "model/ha.h"

#define ASK_FOR_ALL "ask\n"
#define THAT_IS_ALL "end\n"
#define ASK_USEC USEC_PER_SECOND
#define DATAGRAM_SIZE 1400
/* Slowly enough for the other side's buffer. */
#define DATAGRAMS_A_TURN 16
#define TURN_USEC 10000
#define SOCKET_BUFFER (4 << 20)

static void send_text(const struct peers *peers, const struct prefix *member, const char *text)
{
	struct sockaddr_in to = { .sin_family = AF_INET, .sin_port = htons(NAMES_PORT) };

	memcpy(&to.sin_addr, member->address, sizeof(to.sin_addr));
	sendto(peers->socket, text, strlen(text), 0, (struct sockaddr *)&to, sizeof(to));
}

static void send_to_all(const struct peers *peers, const char *text)
{
	for (size_t i = 0; i < peers->members.count; i++)
		if (!host_has_address(&peers->host->addresses, &peers->members.prefixes[i]))
			send_text(peers, &peers->members.prefixes[i], text);
}

void peers_tell(struct peers *peers, const struct learned_entry *entry)
{
	char line[ENTRY_LINE_SIZE];

	if (peers->socket < 0)
		return;
	entry_to_line(entry, boot_time(), line);
	send_to_all(peers, line);
}

static void on_dump(void *context)
{
	struct peers *peers = context;
	const struct dict *all = &peers->entries->learned.by_address;
	char text[DATAGRAM_SIZE + ENTRY_LINE_SIZE];
	struct catch_up *dump = &peers->dump;
	size_t length = 0, sent = 0;

	while (dump->next < all->used && sent < DATAGRAMS_A_TURN) {
		for (const struct learned_entry *entry = all->entries[dump->next++].value; entry;
		     entry = entry->next) {
			length += entry_to_line(entry, boot_time(), text + length);
			if (length < DATAGRAM_SIZE - ENTRY_LINE_SIZE)
				continue;
			send_text(peers, &dump->to, text);
			length = 0;
			sent++;
		}
	}
	if (length)
		send_text(peers, &dump->to, text);
	if (dump->next < all->used) {
		timer_within(&dump->timer, TURN_USEC);
		return;
	}
	send_text(peers, &dump->to, THAT_IS_ALL);
	dump->to.family = 0;
}

static void on_ask(void *context)
{
	struct peers *peers = context;

	send_to_all(peers, ASK_FOR_ALL);
	timer_within(&peers->ask, ASK_USEC);
}

static int on_readable(sd_event_source *source, int fd, uint32_t events, void *context)
{
	struct peers *peers = context;
	char text[DATAGRAM_SIZE + 1] = "";
	struct sockaddr_in from = { 0 };
	struct prefix member;

	recvfrom(fd, text, DATAGRAM_SIZE, 0, (struct sockaddr *)&from,
		 &(socklen_t){ sizeof(from) });
	member = prefix_of_address(AF_INET, &from.sin_addr);
	if (!address_list_has(&peers->members, &member) ||
	    host_has_address(&peers->host->addresses, &member))
		return 0;
	if (streq(text, THAT_IS_ALL)) {
		timer_set(&peers->ask, UINT64_MAX);
	} else if (!streq(text, ASK_FOR_ALL)) {
		entries_learn_lines(peers->entries, text, boot_time());
	} else if (!peers->dump.to.family) {
		peers->dump.to = member;
		peers->dump.next = 0;
		on_dump(peers);
	}
	return 0;
}

static void disconnect(struct peers *peers)
{
	peers->readable = sd_event_source_unref(peers->readable);
	if (peers->socket >= 0)
		close(peers->socket);
	peers->socket = -1;
	peers->dump.to.family = 0;
	timer_set(&peers->ask, UINT64_MAX);
	timer_set(&peers->dump.timer, UINT64_MAX);
}

static int listen_to_group(struct peers *peers)
{
	const struct sockaddr_in any = { .sin_family = AF_INET, .sin_port = htons(NAMES_PORT) };

	peers->socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (bind(peers->socket, (const struct sockaddr *)&any, sizeof(any)))
		return -errno;
	setsockopt(peers->socket, SOL_SOCKET, SO_RCVBUFFORCE, &(int){ SOCKET_BUFFER }, sizeof(int));
	timer_within(&peers->ask, 0);
	return sd_event_add_io(peers->loop, &peers->readable, peers->socket, EPOLLIN, on_readable,
			       peers);
}

int peers_configure(struct peers *peers, const struct model *model, bool has_names)
{
	const struct item *item;
	int result = 0;

	address_list_clear(&peers->members);
	object_for_each(item, model_ha(model), ITEM_MEMBER)
		address_list_add(&peers->members,
				 &((const struct member *)item->value.detail)->address);
	address_list_sort(&peers->members);
	if (has_names && peers->members.count && peers->socket < 0)
		result = listen_to_group(peers);
	if (!has_names || !peers->members.count || result < 0)
		disconnect(peers);
	return result < 0 ? result : 0;
}

void peers_open(struct peers *peers, sd_event *loop)
{
	peers->loop = loop;
	peers->socket = -1;
	timer_init(&peers->ask, loop, on_ask, peers);
	timer_init(&peers->dump.timer, loop, on_dump, peers);
}

void peers_close(struct peers *peers)
{
	disconnect(peers);
	timer_uninit(&peers->ask);
	timer_uninit(&peers->dump.timer);
	address_list_clear(&peers->members);
}
