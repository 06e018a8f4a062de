// SPDX-License-Identifier: GPL-2.0
/* gwctl counters */
#include "gwctl/commands/counters.h"

#include <unistd.h>

#include "base/json.h"
#include "gwctl/cli/call.h"
#include "gwctl/commands/prometheus.h"
#include "gwctl/common/print.h"
#include "gwctl/common/rates.h"
#include "gwctl/common/report.h"

#define CLEAR_SCREEN "\033[H\033[J"

static const char *const groups[] = { "interfaces", "zones", "declined", "events" };

static bool shows_rates(const json_t *result)
{
	return json_object_get(result, "seconds");
}

static double counter_of(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static void add_volume(struct table *table, const json_t *traffic, const char *side, bool rates)
{
	char key[16];

	snprintf(key, sizeof(key), "%spackets", side);
	table_add(table, "%.0f", counter_of(traffic, key));
	snprintf(key, sizeof(key), "%sbytes", side);
	(rates ? table_add_rate : table_add_bytes)(table, counter_of(traffic, key));
}

static void add_path(struct table *table, const json_t *row, const char *path, bool rates)
{
	const json_t *traffic = json_object_get(row, path);
	bool first = streq(path, "fast"), denied = streq(path, "denied");

	if (denied && !counter_of(traffic, "packets"))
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
		if (!counter_of(counter, "count"))
			continue;
		table_add(&table, "%s", json_text(counter, "name"));
		table_add(&table, "%.*f", rates, counter_of(counter, "count"));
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

/* The same shape, with each counter for one second. */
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
	int status = call(in, "counters");

	for (unsigned long shown = 0; !status && (!count || shown < count); shown++) {
		json_t *before = json_incref(in->result);

		sleep(interval);
		status = call(in, "counters");
		if (!status)
			show_rates(in, before);
		json_decref(before);
		if (fflush(stdout))
			return EXIT_REFUSED;
	}
	return status;
}

static int run_counters(struct invocation *in)
{
	bool watching = option_given(in, "watch"), prometheus = option_given(in, "prometheus");

	if (prometheus && (watching || in->json))
		return usage_error("--prometheus goes with neither --watch nor --json");
	if (prometheus)
		return print_metrics(in, option_text(in, "output"));
	if (watching)
		return watch(in, option_number(in, "interval", 1), option_number(in, "count", 0));
	return call_and_print(in, "counters", render_counters);
}

static const struct option_spec counters_options[] = {
	{ "watch", .help = "show rates, until interrupted; with --json, a line for each" },
	{ "interval", "TIME", "between them (default 1s)", .needs = "watch",
	  .type = OPTION_DURATION },
	{ "count", "N", "stop after that many", .needs = "watch", .type = OPTION_NUMBER,
	  .max = UINT32_MAX },
	{ "prometheus", .help = "print Prometheus's text format" },
	{ "output", "FILE", "replace FILE with it in one step, for node_exporter",
	  .needs = "prometheus", .type = OPTION_TEXT },
	{ 0 },
};

const struct command counters_commands[] = {
	{
		.name = "counters",
		.summary = "traffic by interface and zone: fast, slow and denied",
		.description =
			"Forwarded and denied traffic by interface and zone, in IP bytes, and why any was slow.",
		.options = counters_options,
		.run = run_counters,
	},
	{ 0 },
};
