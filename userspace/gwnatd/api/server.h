/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_API_SERVER_H
#define GWNAT_GWNATD_API_SERVER_H

#include <sys/queue.h>
#include <sys/un.h>
#include <systemd/sd-event.h>

#include "gwnatd/transaction.h"

/* The control socket. No client can make the loop wait. */
struct server {
	sd_event *loop;
	struct gateway *gateway;
	struct sockaddr_un address;
	int lock;
	sd_event_source *listener;
	LIST_HEAD(, client) clients;
	unsigned int client_count;
};

/* Makes sure that no other daemon serves @path. Call it first, with .lock at -1. */
int server_claim(struct server *server, const char *path, struct error *error);
int server_listen(struct server *server, struct error *error);
void server_close(struct server *server);

#endif
