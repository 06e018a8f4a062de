// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/change/cut_ports.h"

#include "base/warnings.h"
#include "gwnatd/advice/listening.h"
#include "model/zone.h"
#include "netlink/route.h"
#include "ruleset/names.h"

#define SOURCES_TRIED_MAX 8 /* for each zone */
#define OPTIONS_MAX 24

struct zone_advice {
	const struct object *zone;
	struct dict ports, options; /* of strings, each its own key */
	struct packet example; /* the first that is refused */
};

struct inquiry {
	const struct facts *facts;
	const struct model *before, *after;
	const struct ruleset *rules; /* of .after */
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
		*advice = (struct zone_advice){ .zone = zone, .example = *packet };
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
		    ((joins && serves) || rules_admit(q->facts->rules, &packet)))
			advise(q, zone, l, &packet);
	}
}

static void try_neighbours(struct inquiry *q)
{
	const struct host *host = q->facts->host;

	for (size_t i = 0; i < host->addresses.count; i++) {
		struct prefix sender = neighbour_of(&host->addresses.list[i]);

		if (!prefix_is_link_local(&sender))
			try_sender(q, &sender, &host->addresses.list[i]);
	}
}

static void try_source(struct inquiry *q, struct prefix sender)
{
	const struct host *host = q->facts->host;
	struct route_answer route;

	if (route_lookup(&q->facts->host->rtnl, &sender, &route))
		return;
	for (size_t i = 0; i < host->addresses.count; i++) {
		if (host->addresses.list[i].address.family == sender.family &&
		    streq(host->addresses.list[i].interface, route.interface)) {
			try_sender(q, &sender, &host->addresses.list[i]);
			return;
		}
	}
}

/* Each zone's first source, and those that @other lacks. */
static void try_sources(struct inquiry *q, const struct model *model, const struct model *other)
{
	struct dict zones = zones_to_review(model, other);
	const struct object *zone;
	const struct item *item;

	dict_for_each(zone, &zones) {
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
	dict_clear(&zones);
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

/* A zone's ports come after what has a negative priority, its own denials and port forwards. */
static bool opening_would_help(const struct inquiry *q, const struct zone_advice *advice)
{
	struct packet packet = advice->example;
	const struct origin *refuser;
	struct trace trace;

	if (ruleset_evaluate(q->rules, CHAIN_DNAT, &packet) == OUTCOME_TRANSLATE)
		return false;
	ruleset_trace(q->rules, CHAIN_INPUT, &packet, &trace);
	refuser = &trace.origin;
	if (!refuser->object || trace.zone != advice->zone)
		return false;
	if (refuser->object->kind == OBJECT_POLICY)
		return object_number(refuser->object, ITEM_PRIORITY) > 0;
	if (refuser->item && refuser->item->id == ITEM_RULE)
		return ((const struct rich_rule *)refuser->item->value.detail)->priority > 0;
	return true;
}

static void report(json_t *warnings, const struct inquiry *q, struct zone_advice *advice)
{
	char *ports = joined(&advice->ports, ", "), *options = joined(&advice->options, " ");

	if (opening_would_help(q, advice))
		warnings_add(
			warnings,
			"%s now refuses %s, where this host listens; to open: gwctl zone add %s %s",
			advice->zone->title, ports, advice->zone->name, options);
	else
		warnings_add(warnings,
			     "a rule, policy or port forward now keeps %s from %s, where this "
			     "host listens; remove it to get in",
			     advice->zone->title, ports);
	free(ports);
	free(options);
	free(advice);
}

void warn_of_cut_ports(const struct review *r)
{
	struct inquiry q = {
		.facts = r->facts, .before = r->before, .after = r->after, .rules = r->rules
	};
	struct zone_advice *advice;

	q.listener_count = listeners_read(&q.listeners);
	if (!q.listener_count)
		return;
	try_neighbours(&q);
	try_sources(&q, r->before, r->after);
	try_sources(&q, r->after, r->before);
	dict_for_each(advice, &q.advice)
		report(r->warnings, &q, advice);
	dict_clear(&q.advice);
	free(q.listeners);
}
