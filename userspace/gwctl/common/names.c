// SPDX-License-Identifier: GPL-2.0
/* Host names. They are looked up here, so that no resolver can hold the daemon up. */
#include "gwctl/common/names.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <pthread.h>

#include "base/dict.h"
#include "base/json.h"
#include "base/text.h"
#include "gwctl/common/report.h"

#define RESOLVERS 16

struct known {
	char *address;
	char *name; /* NULL while there is none */
};

/* Threads may still be waiting for the resolver when the program ends, so this is never freed. */
static struct {
	pthread_mutex_t lock;
	pthread_cond_t progress;
	struct dict known; /* by address, in the order in which they are looked up */
	uint32_t next;
	unsigned int resolvers;
} names = { .lock = PTHREAD_MUTEX_INITIALIZER, .progress = PTHREAD_COND_INITIALIZER };

static char *printable(const char *name)
{
	return copy_printable(xzalloc(strlen(name) + 1), strlen(name) + 1, name);
}

static struct known *remember(const char *address)
{
	struct known *known = dict_get(&names.known, address);

	if (!known) {
		known = xzalloc(sizeof(*known));
		known->address = xstrdup(address);
		dict_add(&names.known, known->address, known);
	}
	return known;
}

/* In one pass: a lookup for each of a cluster's nodes would read the file as many times. */
static void read_hosts_file(void)
{
	char address[INET6_ADDRSTRLEN];
	const struct hostent *host;

	while ((host = gethostent())) {
		struct known *known = remember(
			inet_ntop(host->h_addrtype, host->h_addr, address, sizeof(address)));

		if (!known->name)
			known->name = printable(host->h_name);
	}
	endhostent();
}

static char *resolve(const char *address)
{
	struct addrinfo *parsed;
	char name[NI_MAXHOST];
	int error;

	if (getaddrinfo(address, NULL, &(struct addrinfo){ .ai_flags = AI_NUMERICHOST }, &parsed))
		return NULL;
	error = getnameinfo(parsed->ai_addr, parsed->ai_addrlen, name, sizeof(name), NULL, 0,
			    NI_NAMEREQD);
	freeaddrinfo(parsed);
	return error ? NULL : printable(name);
}

static void *resolver(void *unused)
{
	pthread_mutex_lock(&names.lock);
	while (names.next < names.known.used) {
		struct known *known = names.known.entries[names.next++].value;
		char *name;

		if (known->name)
			continue;
		pthread_mutex_unlock(&names.lock);
		name = resolve(known->address);
		pthread_mutex_lock(&names.lock);
		known->name = name;
	}
	names.resolvers--;
	pthread_cond_signal(&names.progress);
	pthread_mutex_unlock(&names.lock);
	return NULL;
}

void add_names(json_t *rows, const char *key, const char *name_key, unsigned int wait_seconds)
{
	struct timespec deadline;
	pthread_t thread;
	json_t *row;
	size_t i;

	pthread_mutex_lock(&names.lock);
	if (!names.known.count)
		read_hosts_file();
	json_array_foreach(rows, i, row)
		remember(json_text(row, key));
	while (names.next < names.known.used && names.resolvers < RESOLVERS &&
	       !pthread_create(&thread, NULL, resolver, NULL)) {
		pthread_detach(thread);
		names.resolvers++;
	}

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += wait_seconds;
	while (names.resolvers && !pthread_cond_timedwait(&names.progress, &names.lock, &deadline))
		continue;
	json_array_foreach(rows, i, row) {
		const char *name = remember(json_text(row, key))->name;

		if (name)
			json_object_set_new(row, name_key, json_string(name));
	}
	pthread_mutex_unlock(&names.lock);
}

char *address_of(const char *text, int family)
{
	struct addrinfo *found, *best;
	char address[NI_MAXHOST];
	int error;

	if (strpbrk(text, ":/") || !text[strspn(text, "0123456789.")])
		return xstrdup(text);
	error = getaddrinfo(text, NULL, NULL, &found);
	if (error) {
		failure("cannot find the address of \"%s\": %s; give the address itself", text,
			gai_strerror(error));
		return NULL;
	}
	for (best = found; best->ai_family != family && best->ai_next; best = best->ai_next)
		continue;
	getnameinfo(best->ai_addr, best->ai_addrlen, address, sizeof(address), NULL, 0,
		    NI_NUMERICHOST);
	freeaddrinfo(found);
	return xstrdup(address);
}
