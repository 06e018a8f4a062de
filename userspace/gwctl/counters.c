// SPDX-License-Identifier: GPL-2.0
/* gwctl counters */
#include <unistd.h>

#include "control/protocol.h"
#include "gwctl/gwctl.h"
#include "gwctl/table.h"

#define CLEAR_SCREEN "\033[H\033[J"

static const char *const groups[] = { "interfaces", "zones", "declined", "events" };

static bool shows_rates(const json_t *result)
{
	return json_object_get(result, "seconds");
}

static double figure(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static void add_volume(struct table *table, const json_t *traffic, const char *side, bool rates)
{
	char key[16];

	snprintf(key, sizeof(key), "%spackets", side);
	table_add(table, "%.0f", figure(traffic, key));
	snprintf(key, sizeof(key), "%sbytes", side);
	(rates ? table_add_rate : table_add_bytes)(table, figure(traffic, key));
}

static void add_path(struct table *table, const json_t *row, const char *path, bool rates)
{
	const json_t *traffic = json_object_get(row, path);
	bool first = streq(path, "fast"), denied = streq(path, "denied");

	if (denied && !figure(traffic, "packets"))
		return;
	table_add(table, "%s", first ? json_text(row, "name") : "");
	if (json_object_get(row, "zone"))
		table_add(table, "%s", first ? json_text(row, "zone") : "");
	table_add(table, "%s", path)->style = denied ? STYLE_BAD : first ? STYLE_GOOD : STYLE_PLAIN;
	add_volume(table, traffic, denied ? "" : "rx_", rates);
	if (denied) {
		table_add(table, "%s", "");
		table_add(table, "%s", "");
	} else {
		add_volume(table, traffic, "tx_", rates);
	}
}

static void print_traffic(const json_t *result, const char *group)
{
	bool rates = shows_rates(result);
	struct table table = { 0 };
	const json_t *row;
	size_t i;

	if (streq(group, "interfaces"))
		table_text_column(&table, "INTERFACE");
	table_text_column(&table, "ZONE");
	table_text_column(&table, "PATH");
	table_number_column(&table, rates ? "RX PACKETS/S" : "RX PACKETS");
	table_number_column(&table, rates ? "RX RATE" : "RX BYTES");
	table_number_column(&table, rates ? "TX PACKETS/S" : "TX PACKETS");
	table_number_column(&table, rates ? "TX RATE" : "TX BYTES");
	json_array_foreach(json_object_get(result, group), i, row) {
		add_path(&table, row, "fast", rates);
		add_path(&table, row, "slow", rates);
		add_path(&table, row, "denied", rates);
	}
	table_finish(&table);
}

/* Those at zero are left to --json. */
static void print_named(const json_t *result, const char *group, const char *heading)
{
	bool rates = shows_rates(result);
	struct table table = { 0 };
	const json_t *counter;
	size_t i;

	table_text_column(&table, heading);
	table_number_column(&table, rates ? "A SECOND" : "COUNT");
	table_text_column(&table, "");
	json_array_foreach(json_object_get(result, group), i, counter) {
		if (!figure(counter, "count"))
			continue;
		table_add(&table, "%s", json_text(counter, "name"));
		table_add(&table, "%.*f", rates, figure(counter, "count"));
		table_add(&table, "%s", json_text(counter, "help"));
	}
	if (table_rows(&table) > 1) {
		putchar('\n');
		table_finish(&table);
	}
	table_free(&table);
}

static void render_counters(const struct invocation *in)
{
	print_traffic(in->result, "interfaces");
	putchar('\n');
	print_traffic(in->result, "zones");
	print_named(in->result, "declined", "WHY SLOW");
	print_named(in->result, "events", "EVENT");
}

static void turn_into_rates(json_t *now, const json_t *before, double seconds)
{
	const char *key;
	json_t *value;

	json_object_foreach(now, key, value) {
		if (json_is_object(value))
			turn_into_rates(value, json_object_get(before, key), seconds);
		else if (json_is_integer(value))
			json_object_set_new(now, key, rate_of(now, before, key, seconds));
	}
}

/* The same shape, with each figure for one second. */
static json_t *rates_between(const json_t *before, const json_t *now)
{
	double seconds = seconds_between(before, now);
	json_t *rates = json_deep_copy(now), *row;
	size_t i;

	for (size_t g = 0; g < ARRAY_SIZE(groups); g++) {
		json_t *earlier = index_by(json_object_get(before, groups[g]), "name");

		json_array_foreach(json_object_get(rates, groups[g]), i, row)
			turn_into_rates(row, json_object_get(earlier, json_text(row, "name")),
					seconds);
		json_decref(earlier);
	}
	json_object_set_new(rates, "seconds", json_real(seconds));
	return rates;
}

static void show_rates(struct invocation *in, const json_t *before)
{
	json_t *totals = in->result;

	in->result = rates_between(before, totals);
	if (in->json) {
		json_dumpf(in->result, stdout, JSON_COMPACT | JSON_PRECISION);
	} else {
		fputs(isatty(STDOUT_FILENO) ? CLEAR_SCREEN : "", stdout);
		render_counters(in);
	}
	putchar('\n');
	json_decref(in->result);
	in->result = totals;
}

static int watch(struct invocation *in, unsigned long interval, unsigned long count)
{
	int status = call(in, "counters", 0);

	for (unsigned long shown = 0; !status && (!count || shown < count); shown++) {
		json_t *before = json_incref(in->result);

		sleep(interval);
		status = call(in, "counters", 0);
		if (!status)
			show_rates(in, before);
		json_decref(before);
		if (fflush(stdout))
			return EXIT_REFUSED;
	}
	return status;
}

int run_counters(struct invocation *in)
{
	bool watching = false, prometheus = false;
	unsigned long interval = 0, count = 0;
	const char *output = NULL;

	while (take_switch(in, "watch", &watching) || take_switch(in, "prometheus", &prometheus) ||
	       take_text(in, "output", &output) || take_seconds(in, "interval", &interval) ||
	       take_number(in, "count", UINT32_MAX, &count))
		continue;
	if (expect_end(in))
		return EXIT_USAGE;
	if (prometheus && (watching || in->json))
		return usage_error("--prometheus goes with neither --watch nor --json");
	if ((output && !prometheus) || ((interval || count) && !watching))
		return usage_error("%s", output ? "--output needs --prometheus" :
						  "--interval and --count need --watch");
	if (prometheus)
		return print_metrics(in, output);
	if (watching)
		return watch(in, interval ? interval : 1, count);
	return call_and_print(in, "counters", 0, render_counters);
}

void help_counters(const struct command *command)
{
	puts("Usage: gwctl counters [--watch [--interval TIME] [--count N]]\n"
	     "       gwctl counters --prometheus [--output FILE]\n\n"
	     "Forwarded and denied traffic by interface and zone, in IP bytes, and why any was slow.\n\n"
	     "  --watch          show rates, until interrupted; with --json, a line for each\n"
	     "  --interval TIME  between them (default 1s)\n"
	     "  --count N        stop after that many\n"
	     "  --prometheus     print Prometheus's text format\n"
	     "  --output FILE    replace FILE with it in one step, for node_exporter");
}
