// SPDX-License-Identifier: GPL-2.0
#include "netlink/dump.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/util.h"

static void *relay(void *context)
{
	struct dump *dump = context;
	char part[NETLINK_RECEIVE_SIZE];
	ssize_t length = netlink_send(&dump->netlink, (struct nlmsghdr *)dump->request.bytes);

	/* The next part is always ready, so "would block" means that the dump is over. */
	while (length > 0) {
		length = recv(netlink_fd(&dump->netlink), part, sizeof(part), MSG_DONTWAIT);
		if (length > 0)
			length = send(dump->relay_fd, part, length, MSG_NOSIGNAL);
	}
	close(dump->relay_fd);
	return NULL;
}

static int start_relay(struct dump *dump)
{
	int ends[2], error;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -errno;
	dump->fd = ends[0];
	dump->relay_fd = ends[1];
	error = pthread_create(&dump->relay, NULL, relay, dump);
	if (error) {
		close(ends[0]);
		close(ends[1]);
	}
	return -error;
}

int dump_open(struct dump *dump, int bus)
{
	int error = netlink_open(&dump->netlink, bus);

	if (!error)
		error = start_relay(dump);
	if (error)
		netlink_close(&dump->netlink);
	dump->running = !error;
	return error;
}

int dump_continue(struct dump *dump, netlink_receive_fn *receive, void *context)
{
	char part[NETLINK_RECEIVE_SIZE] __attribute__((aligned(MNL_ALIGNTO)));
	ssize_t length = recv(dump->fd, part, sizeof(part), MSG_DONTWAIT);

	if (length < 0)
		return errno == EAGAIN ? NETLINK_MORE : -errno;
	return length ? netlink_take(part, (int)length, receive, context) : -EIO;
}

void dump_close(struct dump *dump)
{
	if (!dump->running)
		return;
	/* That makes the thread's next send() fail. */
	close(dump->fd);
	pthread_join(dump->relay, NULL);
	netlink_close(&dump->netlink);
	dump->running = false;
}
