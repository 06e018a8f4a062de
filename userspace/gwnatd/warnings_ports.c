// SPDX-License-Identifier: GPL-2.0
/*
 * Warns when a change cuts off a port on which this host listens. It puts imagined first packets
 * through the old and the new rules: from a neighbour on each interface, and from bound sources.
 */
#include <linux/netfilter/nf_conntrack_common.h>

#include "gwnatd/host.h"
#include "netlink/listeners.h"
#include "ruleset/evaluate.h"

#define SOURCES_TRIED_MAX 8 /* for each zone */
#define OPTIONS_MAX 24
#define SERVICE_PORTS_MAX 6 /* a larger service opens too much to suggest for one port */
#define CLIENT_PORT 40000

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

static bool has_port(const struct object *service, const struct listener *listener)
{
	const struct item *item;

	object_for_each(item, service, ITEM_PORT)
		if (item->value.ports.protocol == listener->protocol &&
		    item->value.ports.first <= listener->port &&
		    listener->port <= item->value.ports.last)
			return item->value.ports.last - item->value.ports.first < SERVICE_PORTS_MAX;
	return false;
}

static const struct object *smallest_service(const struct model *model,
					     const struct listener *listener)
{
	const struct object *service, *best = NULL;

	model_for_each(service, model, OBJECT_SERVICE)
		if (service->counts[ITEM_PORT] <= SERVICE_PORTS_MAX &&
		    has_port(service, listener) && !object_has_any(service, ITEM_DESTINATION) &&
		    !object_has_any(service, ITEM_INCLUDE) &&
		    (!best || service->counts[ITEM_PORT] < best->counts[ITEM_PORT]))
			best = service;
	return best;
}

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
	const struct object *service = smallest_service(q->after, listener);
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

static const struct object *zone_of(const struct model *model, const struct prefix *sender,
				    const char *interface)
{
	const struct object *zone = zone_of_source(model, sender);

	return zone ? zone : zone_of_interface(model, interface);
}

static bool admits(const struct ruleset *rules, const struct packet *packet)
{
	enum outcome outcome = ruleset_evaluate(rules, CHAIN_INPUT, packet);

	return (outcome == OUTCOME_ACCEPT || outcome == OUTCOME_NONE) &&
	       ruleset_evaluate(rules, CHAIN_DNAT, packet) != OUTCOME_TRANSLATE;
}

static void try_sender(struct inquiry *q, const struct prefix *sender,
		       const struct host_address *own)
{
	const struct object *zone = zone_of(q->after, sender, own->interface);
	/* Nodes that join an inside zone need these ports, even if the default zone had cut them. */
	bool joins = !streq(zone->name, zone_of(q->before, sender, own->interface)->name) &&
		     !object_masquerades(zone) &&
		     object_number(zone, ITEM_TARGET) == TARGET_DEFAULT;
	struct packet packet = { 0 };

	packet_set_end(&packet, SIDE_SOURCE, sender->family, sender->address, own->interface);
	packet_set_end(&packet, SIDE_DESTINATION, sender->family, own->address.address, "");
	packet_set(&packet, FIELD_SPORT, &(uint16_t){ htons(CLIENT_PORT) });
	packet_set(&packet, FIELD_CT_STATE, &(uint32_t){ NF_CT_STATE_BIT(IP_CT_NEW) });
	packet_set(&packet, FIELD_ROUTE_BACK, &(uint32_t){ 1 });
	for (const struct listener *l = q->listeners; l < q->listeners + q->listener_count; l++) {
		/* Most unconnected UDP sockets are clients. */
		bool serves =
			l->protocol == IPPROTO_TCP || (joins && smallest_service(q->after, l));

		if (l->address.family && !prefix_contains(&l->address, &own->address))
			continue;
		packet_set(&packet, FIELD_L4PROTO, &l->protocol);
		packet_set(&packet, FIELD_DPORT, &(uint16_t){ htons(l->port) });
		if (!admits(q->rules, &packet) &&
		    ((joins && serves) || admits(q->daemon->installed, &packet)))
			advise(q, zone, l, &packet);
	}
}

static size_t last_byte(const struct prefix *address)
{
	return address->family == AF_INET ? 3 : 15;
}

static void try_neighbours(struct inquiry *q)
{
	const struct host *host = q->daemon->host;

	for (size_t i = 0; i < host->address_count; i++) {
		struct prefix sender = host->addresses[i].address;

		if (prefix_is_link_local(&sender))
			continue;
		sender.address[last_byte(&sender)] ^= 3;
		try_sender(q, &sender, &host->addresses[i]);
	}
}

static void try_source(struct inquiry *q, struct prefix sender)
{
	const struct host *host = q->daemon->host;
	size_t last = last_byte(&sender);
	struct route_answer route;

	sender.address[last] |= sender.length < 8 * (last + 1);
	sender.length = 8 * (last + 1);
	if (route_lookup(&q->daemon->rtnl, sender.family, sender.address, &route))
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
				try_source(q, item->value.prefix);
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

static struct ruleset *compile(const struct daemon *daemon, const struct model *model)
{
	return ruleset_compile(model, &(struct compile_options){
					      .addresses = daemon->host->addresses,
					      .address_count = daemon->host->address_count,
					      .early_route_check = true,
				      });
}

static bool opening_would_help(const struct inquiry *q, const struct zone_advice *advice)
{
	char *port =
		xasprintf("%u/%s", advice->listener.port, protocol_name(advice->listener.protocol));
	struct model *opened = model_copy(q->after);
	struct ruleset *rules;
	bool helps;

	object_add_list(model_edit(opened, OBJECT_ZONE, advice->zone->name), ITEM_PORT, port, 0,
			&(struct error){ 0 });
	rules = compile(q->daemon, opened);
	helps = admits(rules, &advice->example);
	ruleset_free(rules);
	model_free(opened);
	free(port);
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
	q.rules = compile(q.daemon, after);
	try_neighbours(&q);
	try_sources(&q, before, after);
	try_sources(&q, after, before);
	dict_for_each(advice, &q.advice)
		report(request, &q, advice);
	dict_clear(&q.advice);
	ruleset_free(q.rules);
	free(q.listeners);
}
