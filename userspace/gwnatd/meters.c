// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/meters.h"

#include <errno.h>
#include <net/if.h>

#include "netlink/nft.h"

#define KEY_LENGTH_MAX 128

/* One source's counters, on their way into the totals. */
struct reading {
	struct daemon *daemon;
	const struct ruleset *rules;
	json_t *before, *now; /* the values of its counters, by key */
	const char *path, *side; /* where a set's counts belong */
};

static json_t *member(json_t *object, const char *key)
{
	if (!json_is_object(json_object_get(object, key)))
		json_object_set_new(object, key, json_object());
	return json_object_get(object, key);
}

static void add(json_t *object, const char *key, uint64_t more)
{
	json_object_set_new(object, key, json_integer(json_count(object, key) + (json_int_t)more));
}

static uint64_t growth(const struct reading *reading, const char *key, uint64_t value)
{
	uint64_t before = json_count(reading->before, key);

	json_object_set_new(reading->now, key, json_integer((json_int_t)value));
	return value >= before ? value - before : value;
}

static json_t *traffic_of(struct daemon *daemon, const char *group, const char *name)
{
	static const char nothing[] = "{s:{s:i, s:i, s:i, s:i}}";
	json_t *traffic = member(member(daemon->meters, group), name);

	for (const char *const *path = (const char *[]){ "fast", "slow", NULL };
	     *path && !json_object_get(traffic, "denied"); path++)
		json_object_update_new(traffic,
				       json_pack(nothing, *path, "rx_packets", 0, "rx_bytes", 0,
						 "tx_packets", 0, "tx_bytes", 0));
	add(member(traffic, "denied"), "packets", 0);
	add(member(traffic, "denied"), "bytes", 0);
	return traffic;
}

/* @source tells this interface's counters from those of an earlier one of its name. */
static void add_volume(const struct reading *reading, const char *interface, const char *source,
		       const char *path, const char *side, uint64_t packets, uint64_t bytes)
{
	struct daemon *daemon = reading->daemon;
	const char *zone = zone_of_interface(daemon->running, interface)->name;
	json_t *own = member(traffic_of(daemon, "interfaces", interface), path);
	json_t *zones = member(traffic_of(daemon, "zones", zone), path);

	for (int of_bytes = 0; of_bytes < 2; of_bytes++) {
		char key[KEY_LENGTH_MAX];
		int stem = snprintf(key, sizeof(key), "%s/%s/", source, path);
		uint64_t more;

		snprintf(key + stem, sizeof(key) - stem, "%s%s", side,
			 of_bytes ? "bytes" : "packets");
		more = growth(reading, key, of_bytes ? bytes : packets);
		add(own, key + stem, more);
		add(zones, key + stem, more);
	}
}

static void read_port(const struct module_port *port, void *reading)
{
	const struct traffic *fast = &port->fast, *slow = &port->slow;
	char name[IFNAMSIZ], index[16];

	/* The kernel allows bytes in a name that JSON does not. */
	copy_printable(name, sizeof(name), port->name);
	snprintf(index, sizeof(index), "%u", port->ifindex);
	add_volume(reading, name, index, "fast", "rx_", fast->rx_packets, fast->rx_bytes);
	add_volume(reading, name, index, "fast", "tx_", fast->tx_packets, fast->tx_bytes);
	add_volume(reading, name, index, "slow", "rx_", slow->rx_packets, slow->rx_bytes);
	add_volume(reading, name, index, "slow", "tx_", slow->tx_packets, slow->tx_bytes);
}

static void read_element(const char *interface, uint64_t packets, uint64_t bytes, void *context)
{
	const struct reading *reading = context;
	char name[IFNAMSIZ];

	/* This host's own packets come from no interface. */
	copy_printable(name, sizeof(name), *interface ? interface : "lo");
	add_volume(reading, name, *interface ? name : "", reading->path, reading->side, packets,
		   bytes);
}

static void count(struct daemon *daemon, const char *group, const struct counter *counter,
		  uint64_t more)
{
	json_t *total = member(member(daemon->meters, group), counter->name);

	json_object_set_new(total, "help", json_string(counter->help));
	add(total, "count", more);
}

void meters_count(struct daemon *daemon, const struct counter *event, uint64_t more)
{
	count(daemon, "events", event, more);
}

static void read_stat(const struct module_stat *stat, void *context)
{
	const struct reading *reading = context;

	count(reading->daemon, stat->decline ? "declined" : "events",
	      &(struct counter){ stat->name, stat->help },
	      growth(reading, stat->name, stat->value));
}

static void read_rule_counter(const char *name, uint64_t packets, uint64_t bytes, void *context)
{
	const struct reading *reading = context;

	meters_count(reading->daemon, dict_get(&reading->rules->counters, name),
		     growth(reading, name, packets));
}

static int read_table(struct daemon *daemon, const struct ruleset *rules)
{
	static const struct {
		const char *set, *path, *side;
	} sets[] = { { SET_SLOW_RX, "slow", "rx_" },
		     { SET_SLOW_TX, "slow", "tx_" },
		     { SET_DENIED, "denied", "" } };
	json_t *values = member(daemon->meters, "table");
	struct reading reading = { daemon, rules, values, values, NULL, NULL };
	const struct counter *counter;
	int error = 0;

	/* An older daemon's table lacks some, and one that was flushed lacks all. */
	for (size_t i = 0; (!error || error == -ENOENT) && i < ARRAY_SIZE(sets); i++) {
		reading.path = sets[i].path;
		reading.side = sets[i].side;
		error = nft_read_set_counters(&daemon->nft, sets[i].set, read_element, &reading);
	}
	dict_for_each(counter, &rules->counters)
		if (!error || error == -ENOENT)
			error = nft_read_counter(&daemon->nft, counter->name, read_rule_counter,
						 &reading);
	return error == -ENOENT ? 0 : error;
}

static int read_module(struct daemon *daemon)
{
	struct reading reading = { .daemon = daemon, .before = member(daemon->meters, "module") };
	uint32_t connections;
	int error = module_read_stats(&daemon->module, &connections, NULL, NULL);
	json_int_t instance = (json_int_t)(daemon->module.instance & INT64_MAX);

	if (error)
		return error;
	if (json_count(reading.before, "instance") != instance)
		json_object_clear(reading.before);
	/* A fresh one, so that interfaces which have gone are forgotten. */
	reading.now = json_pack("{s:I}", "instance", instance);
	error = module_read_ports(&daemon->module, read_port, &reading);
	if (!error)
		error = module_read_stats(&daemon->module, &connections, read_stat, &reading);
	if (error)
		json_object_update_missing(reading.now, reading.before);
	json_object_set_new(daemon->meters, "module", reading.now);
	return error;
}

/* Those that the configuration names are listed from the start, and others while they exist. */
static void tidy(struct daemon *daemon)
{
	json_t *interfaces = member(daemon->meters, "interfaces"), *value;
	json_t *zones = member(daemon->meters, "zones");
	const struct object *zone;
	const struct item *item;
	const char *name;
	void *next;

	json_object_foreach_safe(interfaces, next, name,
				 value) if (!if_nametoindex(name) && !strchr(name, '?') &&
					    !object_find(zone_of_interface(daemon->running, name),
							 ITEM_INTERFACE, name))
		json_object_del(interfaces, name);
	json_object_foreach_safe(zones, next, name,
				 value) if (!model_find(daemon->running, OBJECT_ZONE, name))
		json_object_del(zones, name);
	model_for_each(zone, daemon->running, OBJECT_ZONE) {
		object_for_each(item, zone, ITEM_INTERFACE) {
			traffic_of(daemon, "zones", zone->name);
			if (!interface_is_wildcard(item->text))
				traffic_of(daemon, "interfaces", item->text);
		}
	}
}

int meters_read(struct daemon *daemon, const struct ruleset *rules)
{
	int error = read_table(daemon, rules);

	if (!error && daemon->module_attached)
		error = read_module(daemon);
	tidy(daemon);
	return error;
}

void meters_note_new_table(struct daemon *daemon)
{
	json_object_del(daemon->meters, "table");
	meters_save(daemon);
}

void meters_save(const struct daemon *daemon)
{
	figures_save(daemon->store.meters, daemon->meters);
}

void meters_open(struct daemon *daemon)
{
	daemon->meters = figures_load(daemon->store.meters);
}

void meters_close(struct daemon *daemon)
{
	if (daemon->installed) {
		meters_read(daemon, daemon->installed);
		meters_save(daemon);
	}
	json_decref(daemon->meters);
}
