// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/server.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "control/protocol.h"
#include "gwnatd/api/dispatch.h"

/* Further clients wait in the listen queue. */
#define CLIENTS_MAX 512
/* To send a request, and again to read each part of the answer. */
#define CLIENT_DEADLINE_USEC 10000000
#define READ_SIZE ((size_t)16384)

struct client {
	struct waiter waiter;
	LIST_ENTRY(client) link;
	struct server *server;
	sd_event_source *io, *deadline;
	int fd;
	uid_t uid;
	bool answering;
	char *buffer; /* the request, and then the answer */
	size_t length, capacity, sent;
};

static void client_close(struct client *client)
{
	struct server *server = client->server;

	LIST_REMOVE(client, link);
	sd_event_source_unref(client->io);
	sd_event_source_unref(client->deadline);
	close(client->fd);
	free(client->buffer);
	free(client);
	sd_event_source_set_enabled(server->listener, SD_EVENT_ON);
	/* A large change leaves much freed memory, which glibc would keep. */
	if (!--server->client_count)
		malloc_trim(0);
}

/* The loop's own clock stands still while a long request is handled. */
static uint64_t next_deadline(void)
{
	return clock_usec(CLOCK_MONOTONIC) + CLIENT_DEADLINE_USEC;
}

static void client_write(struct client *client)
{
	ssize_t count = send(client->fd, client->buffer + client->sent,
			     client->length - client->sent, MSG_NOSIGNAL);

	if (count > 0) {
		client->sent += count;
		sd_event_source_set_time(client->deadline, next_deadline());
	}
	if (client->sent == client->length || (count < 0 && errno != EAGAIN))
		client_close(client);
}

static void client_answer(struct client *client, char *answer)
{
	free(client->buffer);
	client->buffer = answer;
	client->length = strlen(answer);
	client->answering = true;
	sd_event_source_set_io_events(client->io, EPOLLOUT);
	sd_event_source_set_time(client->deadline, next_deadline());
	client_write(client);
}

static void client_enable(struct client *client, bool enabled)
{
	sd_event_source_set_enabled(client->io, enabled ? SD_EVENT_ON : SD_EVENT_OFF);
	sd_event_source_set_enabled(client->deadline, enabled ? SD_EVENT_ONESHOT : SD_EVENT_OFF);
}

static void client_deliver(struct waiter *waiter, char *answer)
{
	client_enable((struct client *)waiter, true);
	client_answer((struct client *)waiter, answer);
}

static void client_ask(struct client *client, size_t length)
{
	char *answer = dispatch(client->server->gateway, client->uid, client->buffer, length,
				&client->waiter);

	/* While it waits, nothing may close it. */
	if (answer)
		client_answer(client, answer);
	else
		client_enable(client, false);
}

static void client_refuse(struct client *client, enum error_code code, const char *message)
{
	struct error error = { 0 };

	fail_with(&error, code, "%s", message);
	client_answer(client, request_refusal(&error));
}

static void client_read(struct client *client)
{
	ssize_t count;
	char *end;

	if (client->capacity - client->length < READ_SIZE) {
		client->capacity = 2 * client->capacity + READ_SIZE;
		client->buffer = must(realloc(client->buffer, client->capacity));
	}
	end = client->buffer + client->length;
	count = read(client->fd, end, client->capacity - client->length);
	if (count < 0 && errno == EAGAIN)
		return;
	if (count < 0 || (!count && !client->length)) {
		client_close(client);
		return;
	}
	client->length += count;
	if (count)
		end = memchr(end, '\n', count);
	if (client->length > CONTROL_REQUEST_MAX)
		client_refuse(client, ERROR_BAD_REQUEST,
			      "the request is over the limit of 129 MiB");
	else if (end)
		client_ask(client, end - client->buffer);
}

static int on_client_ready(sd_event_source *source, int fd, uint32_t events, void *context)
{
	struct client *client = context;

	if (client->answering)
		client_write(client);
	else
		client_read(client);
	return 0;
}

static int on_deadline(sd_event_source *source, uint64_t now, void *client)
{
	client_close(client);
	return 0;
}

static int on_connection(sd_event_source *source, int listener, uint32_t events, void *context)
{
	int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	struct server *server = context;
	sd_event *loop = server->loop;
	struct ucred peer;
	socklen_t size = sizeof(peer);
	struct client *client;

	/* Out of descriptors or places: wait until a client leaves. */
	if (fd < 0 ? errno == EMFILE && server->client_count :
		     ++server->client_count == CLIENTS_MAX)
		sd_event_source_set_enabled(source, SD_EVENT_OFF);
	if (fd < 0)
		return 0;
	client = xzalloc(sizeof(*client));
	client->waiter.deliver = client_deliver;
	client->server = server;
	client->fd = fd;
	LIST_INSERT_HEAD(&server->clients, client, link);

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) ||
	    sd_event_add_io(loop, &client->io, fd, EPOLLIN, on_client_ready, client) < 0 ||
	    sd_event_add_time(loop, &client->deadline, CLOCK_MONOTONIC, next_deadline(), 0,
			      on_deadline, client) < 0) {
		client_close(client);
		return 0;
	}
	/* A client that only waited for its turn is served before its deadline is looked at. */
	sd_event_source_set_priority(client->deadline, SD_EVENT_PRIORITY_IDLE);
	client->uid = peer.uid;
	if (peer.uid != 0 && peer.uid != geteuid())
		client_refuse(client, ERROR_DENIED, "only root may use gwnatd; try sudo");
	return 0;
}

int server_claim(struct server *server, const char *path, struct error *error)
{
	char lock[sizeof(server->address.sun_path) + 8];

	if (control_address(&server->address, path, error) || file_make_parents(path, error))
		return -1;
	snprintf(lock, sizeof(lock), "%s.lock", server->address.sun_path);
	server->lock = open(lock, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
	if (server->lock < 0)
		return fail_with(error, ERROR_FILE, "cannot open %s: %m", lock);
	if (flock(server->lock, LOCK_EX | LOCK_NB))
		return fail_with(error, ERROR_CONFLICT,
				 "another gwnatd is serving %s; stop it first", path);
	return 0;
}

int server_listen(struct server *server, struct error *error)
{
	const char *path = server->address.sun_path;
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	struct stat stale;

	if (!lstat(path, &stale) && S_ISSOCK(stale.st_mode))
		unlink(path);
	/* Nobody can connect between bind() and listen(). */
	if (fd < 0 || bind(fd, (struct sockaddr *)&server->address, sizeof(server->address)) ||
	    chmod(path, 0600) || listen(fd, SOMAXCONN) ||
	    sd_event_add_io(server->loop, &server->listener, fd, EPOLLIN, on_connection, server) <
		    0) {
		fail_with(error, ERROR_FILE, "cannot listen on %s: %m", path);
		if (fd >= 0)
			close(fd);
		return -1;
	}
	sd_event_source_set_io_fd_own(server->listener, true);
	return 0;
}

void server_close(struct server *server)
{
	struct client *client = LIST_FIRST(&server->clients), *next;

	for (; client; client = next) {
		next = LIST_NEXT(client, link);
		client_close(client);
	}
	if (server->listener)
		unlink(server->address.sun_path);
	sd_event_source_unref(server->listener);
	if (server->lock >= 0)
		close(server->lock);
}
