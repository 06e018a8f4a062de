// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/counters/collect.h"

#include <errno.h>
#include <net/if.h>

#include "base/json.h"
#include "base/text.h"
#include "model/address_syntax.h"
#include "model/zone.h"
#include "netlink/nft_counters.h"
#include "ruleset/names.h"

#define KEY_LENGTH_MAX 128

/* One source's counters, on their way into the totals. */
struct reading {
	struct counters *counters;
	struct host *host;
	const struct model *model;
	struct dict zones; /* from zones_by_interface() */
	const struct ruleset *rules;
	json_t *before, *now; /* the values of its counters, by key */
	const char *path, *side; /* where a set's counts belong */
};

static uint64_t growth(const struct reading *reading, const char *key, uint64_t value)
{
	uint64_t before = json_count(reading->before, key);

	json_object_set_new(reading->now, key, json_integer((json_int_t)value));
	return value >= before ? value - before : value;
}

/* @source tells this interface's counters from those of an earlier one of its name. */
static void add_volume(const struct reading *reading, const char *interface, const char *source,
		       const char *path, const char *side, uint64_t packets, uint64_t bytes)
{
	const char *zone = zone_in_index(reading->model, &reading->zones, interface)->name;
	json_t *own = counters_traffic(reading->counters, "interfaces", interface);
	json_t *zones = counters_traffic(reading->counters, "zones", zone);

	for (int of_bytes = 0; of_bytes < 2; of_bytes++) {
		char key[KEY_LENGTH_MAX];
		int stem = snprintf(key, sizeof(key), "%s/%s/", source, path);
		uint64_t more;

		snprintf(key + stem, sizeof(key) - stem, "%s%s", side,
			 of_bytes ? "bytes" : "packets");
		more = growth(reading, key, of_bytes ? bytes : packets);
		counters_add_traffic(own, path, key + stem, more);
		counters_add_traffic(zones, path, key + stem, more);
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

static void read_stat(const struct module_stat *stat, void *context)
{
	const struct reading *reading = context;

	counters_add(reading->counters, stat->decline ? "declined" : "events",
		     &(struct counter){ stat->name, stat->help },
		     growth(reading, stat->name, stat->value));
}

static void read_rule_counter(const char *name, uint64_t packets, uint64_t bytes, void *context)
{
	const struct reading *reading = context;

	counters_add(reading->counters, "events", dict_get(&reading->rules->counters, name),
		     growth(reading, name, packets));
}

static int read_table(struct reading *reading)
{
	static const struct {
		const char *set, *path, *side;
	} sets[] = { { SET_SLOW_RX, "slow", "rx_" },
		     { SET_SLOW_TX, "slow", "tx_" },
		     { SET_DENIED, "denied", "" } };
	struct netlink *nft = &reading->host->nft;
	const struct counter *counter;
	int error = 0;

	reading->before = reading->now = counters_group(reading->counters, "table");
	/* The table may be new to this daemon, or have been flushed. */
	for (size_t i = 0; (!error || error == -ENOENT) && i < ARRAY_SIZE(sets); i++) {
		reading->path = sets[i].path;
		reading->side = sets[i].side;
		error = nft_read_set_counters(nft, sets[i].set, read_element, reading);
	}
	dict_for_each(counter, &reading->rules->counters)
		if (!error || error == -ENOENT)
			error = nft_read_counter(nft, counter->name, read_rule_counter, reading);
	return error == -ENOENT ? 0 : error;
}

static int read_module(struct reading *reading)
{
	struct module *module = &reading->host->module;
	uint32_t connections;
	int error = module_read_stats(module, &connections, NULL, NULL);
	json_int_t instance = (json_int_t)(module->instance & INT64_MAX);

	if (error)
		return error;
	reading->before = counters_group(reading->counters, "module");
	if (json_count(reading->before, "instance") != instance)
		json_object_clear(reading->before);
	/* A fresh one, so that interfaces which have gone are forgotten. */
	reading->now = json_pack("{s:I}", "instance", instance);
	error = module_read_ports(module, read_port, reading);
	if (!error)
		error = module_read_stats(module, &connections, read_stat, reading);
	if (error)
		json_object_update_missing(reading->now, reading->before);
	json_object_set_new(reading->counters->totals, "module", reading->now);
	return error;
}

/* Those that the configuration names are listed from the start, and others while they exist. */
static void tidy(struct reading *reading)
{
	struct counters *counters = reading->counters;
	json_t *interfaces = counters_group(counters, "interfaces"), *value;
	json_t *zones = counters_group(counters, "zones");
	const struct object *zone;
	const struct item *item;
	const char *name;
	void *next;

	json_object_foreach_safe(interfaces, next, name, value)
		if (!dict_get(&reading->zones, name) && !strchr(name, '?') && !if_nametoindex(name))
			json_object_del(interfaces, name);
	json_object_foreach_safe(zones, next, name, value)
		if (!model_find(reading->model, OBJECT_ZONE, name))
			json_object_del(zones, name);
	model_for_each(zone, reading->model, OBJECT_ZONE) {
		object_for_each(item, zone, ITEM_INTERFACE) {
			counters_traffic(counters, "zones", zone->name);
			if (!interface_is_wildcard(item->text))
				counters_traffic(counters, "interfaces", item->text);
		}
	}
}

int counters_collect(struct counters *counters, struct host *host, const struct model *model,
		     const struct ruleset *rules)
{
	struct reading reading = { counters, host, model, zones_by_interface(model),
				   .rules = rules };
	int error = read_table(&reading);

	if (!error && host->module.attached)
		error = read_module(&reading);
	tidy(&reading);
	dict_clear(&reading.zones);
	return error;
}

void counters_note_new_table(struct counters *counters)
{
	json_object_del(counters->totals, "table");
	counters_save(counters);
}
