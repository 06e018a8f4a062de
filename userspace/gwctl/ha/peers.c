// SPDX-License-Identifier: GPL-2.0
/* What can be learnt of the other members without logging in: heartbeats, a ping, a closed port. */
#include "gwctl/ha/peers.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/ip_icmp.h>
#include <poll.h>
#include <unistd.h>

#include "model/ha.h"

#define HEARTBEATS 2
#define LISTEN_USEC_MIN 500000

static struct sockaddr_in socket_address(const struct prefix *address, uint16_t port)
{
	struct sockaddr_in in = { .sin_family = AF_INET, .sin_port = htons(port) };

	memcpy(&in.sin_addr, address->address, sizeof(in.sin_addr));
	return in;
}

static int open_on(const char *interface, int type, int protocol)
{
	int fd = socket(AF_INET, type | SOCK_NONBLOCK | SOCK_CLOEXEC, protocol);

	setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, interface, strlen(interface));
	return fd;
}

static int open_heartbeats(const char *inside)
{
	struct ip_mreqn group = { .imr_multiaddr.s_addr = inet_addr(VRRP_GROUP),
				  .imr_ifindex = (int)if_nametoindex(inside) };
	int fd = open_on(inside, SOCK_RAW, IPPROTO_VRRP_ADVERT);

	setsockopt(fd, IPPROTO_IP, IP_ADD_MEMBERSHIP, &group, sizeof(group));
	return fd;
}

/* conntrackd ignores an empty datagram. Returns the socket that a refusal would come to. */
static int knock(const char *sync, int pings, const struct member *member)
{
	const struct icmphdr echo = { .type = ICMP_ECHO, .checksum = htons(~(ICMP_ECHO << 8)) };
	struct sockaddr_in to = socket_address(&member->address, SYNC_PORT);
	int fd = open_on(sync, SOCK_DGRAM, 0);

	if (!connect(fd, (struct sockaddr *)&to, sizeof(to)))
		send(fd, "", 0, 0);
	sendto(pings, &echo, sizeof(echo), 0, (struct sockaddr *)&to, sizeof(to));
	return fd;
}

/* Both VRRP and ICMP say what matters in their first four bytes. */
static bool receive(int fd, struct prefix *sender, uint8_t start[4])
{
	uint8_t packet[128] = { 0 };

	if (recv(fd, packet, sizeof(packet), 0) < 0)
		return false;
	*sender = prefix_of_address(AF_INET, packet + offsetof(struct iphdr, saddr));
	memcpy(start, packet + (size_t)(packet[0] & 0xf) * 4, 4);
	return true;
}

int ask_peers(const struct group *group, struct peer *peers, size_t count, uint8_t priorities[256])
{
	const char *sync = object_text(group->ha, ITEM_SYNC);
	uint64_t end = clock_usec(CLOCK_MONOTONIC) + LISTEN_USEC_MIN +
		       HEARTBEATS * 1000ULL * object_number(group->ha, ITEM_HEARTBEAT);
	struct pollfd sockets[] = { { open_heartbeats(object_text(group->ha, ITEM_INSIDE)), POLLIN,
				      0 },
				    { open_on(sync, SOCK_RAW, IPPROTO_ICMP), POLLIN, 0 } };
	int knocks[MEMBERS_MAX], error = sockets[0].fd < 0 || sockets[1].fd < 0 ? -errno : 0;
	struct prefix sender;
	uint8_t start[4];

	for (size_t i = 0; i < count; i++)
		knocks[i] = knock(sync, sockets[1].fd, peers[i].member);
	while (!error && clock_usec(CLOCK_MONOTONIC) < end) {
		poll(sockets, ARRAY_SIZE(sockets), 50);
		if (receive(sockets[0].fd, &sender, start))
			priorities[start[1]] = start[2];
		if (receive(sockets[1].fd, &sender, start) && start[0] == ICMP_ECHOREPLY)
			for (size_t i = 0; i < count; i++)
				peers[i].answers |=
					prefix_equal(&sender, &peers[i].member->address);
	}
	for (size_t i = 0; i < count; i++) {
		peers[i].port_closed = recv(knocks[i], start, 1, 0) < 0 && errno == ECONNREFUSED;
		close(knocks[i]);
	}
	close(sockets[0].fd);
	close(sockets[1].fd);
	return error;
}

void greet_peers(const struct group *group)
{
	struct sockaddr_in from = socket_address(&group->self->address, 0), to = from;
	int fd = open_on(object_text(group->ha, ITEM_SYNC), SOCK_DGRAM, 0), loop = 0;

	to.sin_addr.s_addr = inet_addr(SYNC_GROUP);
	to.sin_port = htons(SYNC_PORT);
	/* A port of its own each time would fill conntrack with greetings. */
	from.sin_port = htons(SYNC_PORT + 1);
	setsockopt(fd, IPPROTO_IP, IP_MULTICAST_LOOP, &loop, sizeof(loop));
	if (!bind(fd, (struct sockaddr *)&from, sizeof(from)) || errno == EADDRINUSE)
		sendto(fd, "", 0, 0, (struct sockaddr *)&to, sizeof(to));
	close(fd);
}
