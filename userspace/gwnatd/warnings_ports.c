// SPDX-License-Identifier: GPL-2.0
/*
 * Warns when a change cuts off a port on which this host listens. It puts imagined first packets
 * through the old and the new rules: from a neighbour on each interface, and from bound sources.
 */
#include "gwnatd/listening.h"

#define SOURCES_TRIED_MAX 8 /* for each zone */
#define OPTIONS_MAX 24

struct zone_advice {
	const struct object *zone;
	struct dict ports, options; /* of strings, each its own key */
	struct packet example; /* the first that is refused */
	struct listener listener; /* which that is for */
};

struct inquiry {
	struct daemon *daemon;
	const struct model *before, *after;
	struct ruleset *rules; /* of @after */
	struct listener *listeners;
	size_t listener_count;
	struct dict advice; /* by zone */
};

static void add_once(struct dict *strings, char *text)
{
	if (dict_get(strings, text) || strings->count == OPTIONS_MAX)
		free(text);
	else
		dict_add(strings, text, text);
}

static void advise(struct inquiry *q, const struct object *zone, const struct listener *listener,
		   const struct packet *packet)
{
	const struct object *service =
		smallest_service(q->after, listener->protocol, listener->port);
	struct zone_advice *advice = dict_get(&q->advice, zone->name);
	const char *protocol = protocol_name(listener->protocol);

	if (!advice) {
		advice = xzalloc(sizeof(*advice));
		*advice = (struct zone_advice){ .zone = zone,
						.example = *packet,
						.listener = *listener };
		dict_add(&q->advice, zone->name, advice);
	}
	add_once(&advice->ports, xasprintf("%u/%s", listener->port, protocol));
	add_once(&advice->options, service ? xasprintf("--service %s", service->name) :
					     xasprintf("--port %u/%s", listener->port, protocol));
}

static void try_sender(struct inquiry *q, const struct prefix *sender,
		       const struct host_address *own)
{
	const struct object *zone = zone_of_sender(q->after, sender, own->interface);
	/* Nodes that join an inside zone need these ports, even if the default zone had cut them. */
	bool joins = !streq(zone->name, zone_of_sender(q->before, sender, own->interface)->name) &&
		     !object_masquerades(zone) &&
		     object_number(zone, ITEM_TARGET) == TARGET_DEFAULT;

	for (const struct listener *l = q->listeners; l < q->listeners + q->listener_count; l++) {
		/* Most unconnected UDP sockets are clients. */
		bool serves = l->protocol == IPPROTO_TCP ||
			      (joins && smallest_service(q->after, l->protocol, l->port));
		struct packet packet = listener_call(l, sender, own);

		if (listener_serves(l, own) && !rules_admit(q->rules, &packet) &&
		    ((joins && serves) || rules_admit(q->daemon->installed, &packet)))
			advise(q, zone, l, &packet);
	}
}

static void try_neighbours(struct inquiry *q)
{
	const struct host *host = q->daemon->host;

	for (size_t i = 0; i < host->address_count; i++) {
		struct prefix sender = neighbour_of(&host->addresses[i]);

		if (!prefix_is_link_local(&sender))
			try_sender(q, &sender, &host->addresses[i]);
	}
}

static void try_source(struct inquiry *q, struct prefix sender)
{
	const struct host *host = q->daemon->host;
	struct route_answer route;

	if (route_lookup(&q->daemon->rtnl, &sender, &route))
		return;
	for (size_t i = 0; i < host->address_count; i++) {
		if (host->addresses[i].address.family == sender.family &&
		    streq(host->addresses[i].interface, route.interface)) {
			try_sender(q, &sender, &host->addresses[i]);
			return;
		}
	}
}

/* Each zone's first source, and those that @other lacks. */
static void try_sources(struct inquiry *q, const struct model *model, const struct model *other)
{
	const struct object *zone;
	const struct item *item;

	model_for_each(zone, model, OBJECT_ZONE) {
		const struct object *twin = model_find(other, OBJECT_ZONE, zone->name);
		unsigned int tried = 0;

		object_for_each(item, zone, ITEM_SOURCE) {
			int family = item->value.prefix.family;

			if (tried == SOURCES_TRIED_MAX || (tried && twin == zone))
				break;
			if ((family == AF_INET || family == AF_INET6) &&
			    (!tried || !twin || !object_has(twin, item))) {
				try_source(q, address_within(&item->value.prefix));
				tried++;
			}
		}
	}
}

/* Also empties @strings. */
static char *joined(struct dict *strings, const char *separator)
{
	char *text = NULL, *string, *longer;

	dict_for_each(string, strings) {
		longer = xasprintf("%s%s%s", text ? text : "", text ? separator : "", string);
		free(text);
		free(string);
		text = longer;
	}
	dict_clear(strings);
	return text;
}

static bool opening_would_help(const struct inquiry *q, const struct zone_advice *advice)
{
	struct model *opened = model_copy(q->after);
	struct ruleset *rules;
	bool helps;

	object_add_text(model_edit(opened, OBJECT_ZONE, advice->zone->name), ITEM_PORT, "%u/%s",
			advice->listener.port, protocol_name(advice->listener.protocol));
	rules = rules_for(q->daemon, opened);
	helps = rules_admit(rules, &advice->example);
	ruleset_free(rules);
	model_free(opened);
	return helps;
}

static void report(struct request *request, const struct inquiry *q, struct zone_advice *advice)
{
	char *ports = joined(&advice->ports, ", "), *options = joined(&advice->options, " ");

	if (opening_would_help(q, advice))
		request_warn(
			request,
			"%s now refuses %s, where this host listens; to open: gwctl zone add %s %s",
			advice->zone->title, ports, advice->zone->name, options);
	else
		request_warn(request,
			     "a rule, policy or port forward now keeps %s from %s, where this "
			     "host listens; remove it to get in",
			     advice->zone->title, ports);
	free(ports);
	free(options);
	free(advice);
}

void warn_of_cut_ports(struct request *request, const struct model *before,
		       const struct model *after)
{
	struct inquiry q = { .daemon = request->daemon, .before = before, .after = after };
	struct zone_advice *advice;

	q.listener_count = listeners_read(&q.listeners);
	if (!q.listener_count)
		return;
	q.rules = rules_for(q.daemon, after);
	try_neighbours(&q);
	try_sources(&q, before, after);
	try_sources(&q, after, before);
	dict_for_each(advice, &q.advice)
		report(request, &q, advice);
	dict_clear(&q.advice);
	ruleset_free(q.rules);
	free(q.listeners);
}
