// SPDX-License-Identifier: GPL-2.0
#include "lookup/hosts.h"

#include <ctype.h>
#include <netdb.h>
#include <pthread.h>

#include "model/address_syntax.h"
#include "net/host_list.h"

#define BLANKS " \t\r\n"
#define RESOLVERS 16

struct host {
	char *name;
	char **addresses;
	size_t count;
	int error; /* getaddrinfo()'s */
};

struct query {
	const char *only_file; /* in place of the name service, or NULL */
	struct dict hosts; /* by name */
	pthread_mutex_t lock;
	uint32_t next;
	bool failed;
};

static void add_address(struct host *host, const char *text)
{
	struct parsed parsed = { 0 };

	if (parse_prefix(text, &parsed))
		*array_push(host->addresses, host->count) = xstrdup(parsed.text);
}

static char *lower(char *text)
{
	for (char *c = text; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return text;
}

static void add_host(const char *name, void *context)
{
	struct query *query = context;
	struct host *host = xzalloc(sizeof(*host));

	host->name = lower(xstrdup(name));
	if (dict_get(&query->hosts, host->name)) {
		free(host->name);
		free(host);
		return;
	}
	dict_add(&query->hosts, host->name, host);
	if (looks_like_host_list(name))
		return;
	add_address(host, name);
	host->error = host->count ? 0 : EAI_NONAME;
}

static bool files_come_first(void)
{
	FILE *file = fopen("/etc/nsswitch.conf", "re");
	char line[256], first[16] = "";

	while (file && fgets(line, sizeof(line), file) && sscanf(line, " hosts : %15s", first) != 1)
		continue;
	if (file)
		fclose(file);
	return streq(first, "files");
}

/* getaddrinfo() would read the whole file again for each name, and gethostent() skips IPv6. */
static void read_hosts_file(struct query *query)
{
	const char *path = query->only_file ? query->only_file : "/etc/hosts";
	FILE *file = query->only_file || files_come_first() ? fopen(path, "re") : NULL;
	char *line = NULL, *rest, *address, *name;
	size_t size = 0;

	if (!file)
		return;
	while (getline(&line, &size, file) > 0) {
		line[strcspn(line, "#")] = '\0';
		address = strtok_r(line, BLANKS, &rest);
		while (address && (name = strtok_r(NULL, BLANKS, &rest))) {
			struct host *host = dict_get(&query->hosts, lower(name));

			if (host)
				add_address(host, address);
		}
	}
	free(line);
	fclose(file);
}

static void look_up(const struct query *query, struct host *host)
{
	char text[NI_MAXHOST];
	struct addrinfo *found;

	host->error = query->only_file ?
			      EAI_NONAME :
			      getaddrinfo(host->name, NULL,
					  &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &found);
	if (host->error)
		return;
	for (const struct addrinfo *a = found; a; a = a->ai_next)
		if (!getnameinfo(a->ai_addr, a->ai_addrlen, text, sizeof(text), NULL, 0,
				 NI_NUMERICHOST))
			add_address(host, text);
	freeaddrinfo(found);
	host->error = host->count ? 0 : EAI_NONAME;
}

/* All stop at the first failure, so that a silent server is waited for only once. */
static void *resolver(void *context)
{
	struct query *query = context;

	pthread_mutex_lock(&query->lock);
	while (!query->failed && query->next < query->hosts.used) {
		struct host *host = query->hosts.entries[query->next++].value;

		pthread_mutex_unlock(&query->lock);
		if (!host->count && !host->error)
			look_up(query, host);
		pthread_mutex_lock(&query->lock);
		query->failed |= host->error != 0;
	}
	pthread_mutex_unlock(&query->lock);
	return NULL;
}

static void look_up_the_rest(struct query *query)
{
	pthread_t threads[RESOLVERS];
	const struct host *host;
	size_t missing = 0, count = 0;

	dict_for_each(host, &query->hosts)
		missing += !host->count;
	while (count + 1 < missing && count < RESOLVERS &&
	       !pthread_create(&threads[count], NULL, resolver, query))
		count++;
	resolver(query);
	while (count)
		pthread_join(threads[--count], NULL);
}

static const char *add_parts(struct query *query, const char *list)
{
	const char *fault = NULL;

	while (!fault && *(list += strspn(list, BLANKS ","))) {
		char *part = must(strndup(list, host_list_span(list, BLANKS ",")));

		if (looks_like_host_list(part))
			fault = host_list_expand(part, add_host, query);
		else
			add_host(part, query);
		list += strlen(part);
		free(part);
		if (query->hosts.count > HOST_LIST_NAMES_MAX)
			fault = "a host list has at most 65536 names; use a prefix";
	}
	return fault || query->hosts.count ? fault : "it is empty; name a node";
}

static json_t *take_addresses(struct query *query)
{
	json_t *addresses = json_array();
	struct dict seen = { 0 };
	struct host *host;

	dict_for_each(host, &query->hosts) {
		for (size_t i = 0; i < host->count; i++) {
			if (!dict_get(&seen, host->addresses[i])) {
				dict_add_copy(&seen, host->addresses[i], addresses);
				json_array_append_new(addresses, json_string(host->addresses[i]));
			}
			free(host->addresses[i]);
		}
		free(host->addresses);
		free(host->name);
		free(host);
	}
	dict_free_keys(&seen);
	dict_clear(&query->hosts);
	return addresses;
}

json_t *hosts_resolve_in(const char *file, const char *list, const char *owner, unsigned int line,
			 struct error *error)
{
	struct query query = { .only_file = file, .lock = PTHREAD_MUTEX_INITIALIZER };
	const char *fault = add_parts(&query, list);
	const struct host *host, *unknown = NULL;
	json_t *addresses;

	if (!fault) {
		read_hosts_file(&query);
		look_up_the_rest(&query);
	}
	dict_for_each(host, &query.hosts)
		if (host->error && !unknown)
			unknown = host;
	if (fault)
		fail_at(error, line, ERROR_INVALID, "%s %.100s: %s", owner, list, fault);
	else if (unknown && !looks_like_host_list(unknown->name))
		fail_at(error, line, ERROR_INVALID,
			"%s %.100s: not an address or a prefix such as 10.141.0.0/16", owner,
			unknown->name);
	else if (unknown && file)
		fail_at(error, line, ERROR_INVALID, "%s %.100s: %.200s has no \"%s\"; add it there",
			owner, list, file, unknown->name);
	else if (unknown)
		fail_at(error, line, ERROR_INVALID,
			"%s %.100s: cannot find the address of \"%s\": %s; check it with getent "
			"hosts, or give the address itself",
			owner, list, unknown->name, gai_strerror(unknown->error));
	addresses = take_addresses(&query);
	if (!fault && !query.failed)
		return addresses;
	json_decref(addresses);
	return NULL;
}

json_t *hosts_resolve(const char *list, const char *owner, unsigned int line, struct error *error)
{
	return hosts_resolve_in(NULL, list, owner, line, error);
}

static int complete_item(json_t *hosts, const struct object *object, const struct item *item,
			 const json_t *known, struct error *error)
{
	json_t *addresses = json_incref(json_object_get(known, item->text));
	char *owner = xasprintf("%s: %s", object->title, item_kind(item)->name);

	if (!addresses)
		addresses = hosts_resolve(item->text, owner, item->line, error);
	free(owner);
	return addresses ? json_object_set_new(hosts, item->text, addresses) : -1;
}

int hosts_complete(json_t *hosts, const struct model *model, const json_t *known,
		   struct error *error)
{
	const struct item *item;

	for (size_t i = 0; i < model->count; i++)
		dict_for_each(item, &model->objects[i]->items)
			if (item_is_host_list(item) && !json_object_get(hosts, item->text) &&
			    complete_item(hosts, model->objects[i], item, known, error))
				return -1;
	return 0;
}
