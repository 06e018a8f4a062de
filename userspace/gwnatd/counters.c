// SPDX-License-Identifier: GPL-2.0
/* Sums what the module counted and what nftables counted while it was away. */
#include <ctype.h>
#include <net/if.h>

#include "gwnatd/request.h"
#include "netlink/nft.h"

struct interface {
	char name[IFNAMSIZ];
	struct traffic fast, slow;
};

struct tally {
	const struct daemon *daemon;
	struct dict interfaces;
	json_t *declined, *events;
};

static struct interface *interface_named(struct tally *tally, const char *name)
{
	struct interface *interface;
	char text[IFNAMSIZ];

	/* The kernel allows bytes in a name that JSON does not. */
	snprintf(text, sizeof(text), "%s", name);
	for (char *c = text; *c; c++)
		if (!isgraph((unsigned char)*c))
			*c = '?';
	interface = dict_get(&tally->interfaces, text);
	if (!interface) {
		interface = xzalloc(sizeof(*interface));
		memcpy(interface->name, text, sizeof(text));
		dict_add(&tally->interfaces, interface->name, interface);
	}
	return interface;
}

static void add_traffic(struct traffic *sum, struct traffic more)
{
	sum->rx_packets += more.rx_packets;
	sum->rx_bytes += more.rx_bytes;
	sum->tx_packets += more.tx_packets;
	sum->tx_bytes += more.tx_bytes;
}

static void add_port(const struct module_port *port, void *tally)
{
	struct interface *interface = interface_named(tally, port->name);

	add_traffic(&interface->fast, port->fast);
	add_traffic(&interface->slow, port->slow);
}

static void add_slow_rx(const char *name, uint64_t packets, uint64_t bytes, void *tally)
{
	add_traffic(&interface_named(tally, name)->slow,
		    (struct traffic){ .rx_packets = packets, .rx_bytes = bytes });
}

static void add_slow_tx(const char *name, uint64_t packets, uint64_t bytes, void *tally)
{
	add_traffic(&interface_named(tally, name)->slow,
		    (struct traffic){ .tx_packets = packets, .tx_bytes = bytes });
}

static void add_stat(const struct module_stat *stat, void *context)
{
	struct tally *tally = context;

	json_array_append_new(stat->decline ? tally->declined : tally->events,
			      json_pack("{s:s, s:s, s:I}", "name", stat->name, "help", stat->help,
					"count", (json_int_t)stat->value));
}

static void add_rule_counter(const char *name, uint64_t packets, uint64_t bytes, void *context)
{
	const struct tally *tally = context;
	const struct counter *counter = dict_get(&tally->daemon->installed->counters, name);

	if (counter)
		add_stat(&(struct module_stat){ name, counter->help, packets, false }, context);
}

/* An interface that a zone names is listed even before it has forwarded anything. */
static void add_bound_interfaces(struct tally *tally)
{
	const struct object *zone;
	const struct item *item;

	model_for_each(zone, tally->daemon->running, OBJECT_ZONE)
		object_for_each(item, zone, ITEM_INTERFACE)
			if (!interface_is_wildcard(item->text))
				interface_named(tally, item->text);
}

static int gather(struct daemon *daemon, struct tally *tally)
{
	const struct counter *counter;
	uint32_t connections;
	int error;

	add_bound_interfaces(tally);
	error = nft_read_set_counters(&daemon->nft, SET_SLOW_RX, add_slow_rx, tally);
	if (!error)
		error = nft_read_set_counters(&daemon->nft, SET_SLOW_TX, add_slow_tx, tally);
	if (!error && daemon->module_attached)
		error = module_read_ports(&daemon->module, add_port, tally);
	if (!error && daemon->module_attached)
		error = module_read_stats(&daemon->module, &connections, add_stat, tally);
	dict_for_each(counter, &daemon->installed->counters)
		if (!error)
			error = nft_read_counter(&daemon->nft, counter->name, add_rule_counter,
						 tally);
	return error;
}

static json_t *traffic_to_json(const struct traffic *traffic)
{
	return json_pack("{s:I, s:I, s:I, s:I}", "rx_packets", (json_int_t)traffic->rx_packets,
			 "rx_bytes", (json_int_t)traffic->rx_bytes, "tx_packets",
			 (json_int_t)traffic->tx_packets, "tx_bytes",
			 (json_int_t)traffic->tx_bytes);
}

int handle_counters(struct request *request)
{
	struct daemon *daemon = request->daemon;
	struct tally tally = { .daemon = daemon, .declined = json_array(), .events = json_array() };
	int error = gather(daemon, &tally);
	json_t *list = json_array();
	struct interface *interface;

	dict_for_each(interface, &tally.interfaces) {
		const struct object *zone = zone_of_interface(daemon->running, interface->name);

		json_array_append_new(list, json_pack("{s:s, s:s, s:o, s:o}", "name",
						      interface->name, "zone", zone->name, "fast",
						      traffic_to_json(&interface->fast), "slow",
						      traffic_to_json(&interface->slow)));
		free(interface);
	}
	dict_clear(&tally.interfaces);
	json_object_set_new(request->result, "interfaces", list);
	json_object_set_new(request->result, "declined", tally.declined);
	json_object_set_new(request->result, "events", tally.events);
	if (error)
		return fail_with(&request->error, ERROR_KERNEL,
				 "cannot read the counters: %s; try again", strerror(-error));
	return 0;
}
