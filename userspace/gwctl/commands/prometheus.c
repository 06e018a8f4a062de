// SPDX-License-Identifier: GPL-2.0
/* gwctl counters --prometheus */
#include "gwctl/commands/prometheus.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/json.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/report.h"

static void declare(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP gwnat_%s %s\n# TYPE gwnat_%s %s\n", name, help, name, type);
}

static void gauge(FILE *out, const char *name, const char *help, json_int_t value)
{
	declare(out, name, "gauge", help);
	fprintf(out, "gwnat_%s %lld\n", name, value);
}

/* Names are printable ASCII, whose escapes are JSON's. */
static void print_label(FILE *out, char before, const char *label, const json_t *value)
{
	fprintf(out, "%c%s=", before, label);
	json_dumpf(value, out, JSON_ENCODE_ANY);
}

static void begin_sample(FILE *out, const char *metric, const json_t *interface)
{
	fprintf(out, "gwnat_%s", metric);
	print_label(out, '{', "interface", json_object_get(interface, "name"));
	print_label(out, ',', "zone", json_object_get(interface, "zone"));
}

static void print_traffic(FILE *out, const json_t *interfaces, const char *unit, const char *what)
{
	static const char *const paths[] = { "fast", "slow" }, *const directions[] = { "rx", "tx" };
	char metric[32], help[80], key[16];
	const json_t *interface;
	size_t i;

	snprintf(metric, sizeof(metric), "forwarded_%s_total", unit);
	snprintf(help, sizeof(help), "%s that were forwarded, by interface, path and direction.",
		 what);
	declare(out, metric, "counter", help);
	json_array_foreach(interfaces, i, interface) {
		for (size_t n = 0; n < 4; n++) {
			snprintf(key, sizeof(key), "%s_%s", directions[n % 2], unit);
			begin_sample(out, metric, interface);
			fprintf(out, ",path=\"%s\",direction=\"%s\"} %lld\n", paths[n / 2],
				directions[n % 2],
				json_count(json_object_get(interface, paths[n / 2]), key));
		}
	}
	snprintf(metric, sizeof(metric), "denied_%s_total", unit);
	snprintf(help, sizeof(help), "%s that zones and policies turned away.", what);
	declare(out, metric, "counter", help);
	json_array_foreach(interfaces, i, interface) {
		begin_sample(out, metric, interface);
		fprintf(out, "} %lld\n", json_count(json_object_get(interface, "denied"), unit));
	}
}

static void print_named(FILE *out, const json_t *counters, const char *metric, const char *label,
			const char *help)
{
	const json_t *counter;
	size_t i;

	declare(out, metric, "counter", help);
	json_array_foreach(counters, i, counter) {
		fprintf(out, "gwnat_%s", metric);
		print_label(out, '{', label, json_object_get(counter, "name"));
		fprintf(out, "} %lld\n", json_count(counter, "count"));
	}
}

static void print_history(FILE *out, const json_t *history)
{
	gauge(out, "history_newest_version", "The number of the last saved configuration.",
	      json_count(history, "newest"));
	gauge(out, "history_saved_timestamp_seconds", "When that version was saved.",
	      json_count(history, "saved_at"));
	gauge(out, "history_versions", "Versions that are kept.", json_count(history, "versions"));
	gauge(out, "history_bytes", "The size of their files.", json_count(history, "bytes"));
	gauge(out, "history_displaced", "Whether some are kept elsewhere because a disk is full.",
	      json_flag(history, "displaced"));
}

static void print_routes(FILE *out, const json_t *routes)
{
	const json_t *route;
	size_t i;

	declare(out, "route_up", "gauge",
		"Whether a watched route answers, and has its own metric.");
	json_array_foreach(routes, i, route) {
		fputs("gwnat_route_up", out);
		print_label(out, '{', "route", json_object_get(route, "route"));
		fprintf(out, "} %d\n", streq(json_text(route, "state"), "up"));
	}
	declare(out, "route_failures_total", "counter", "Times that a watched route went down.");
	json_array_foreach(routes, i, route) {
		fputs("gwnat_route_failures_total", out);
		print_label(out, '{', "route", json_object_get(route, "route"));
		fprintf(out, "} %lld\n", json_count(route, "failures"));
	}
}

static void print_shaping(FILE *out, const json_t *uplinks)
{
	static const char *const directions[] = { "download", "upload" };
	static const struct shaping_metric {
		const char *name, *type, *key, *help;
		int divisor;
	} metrics[] = {
		{ "shaping_bandwidth_bytes", "gauge", "bandwidth",
		  "The bytes a second that the nodes divide, or 0 for no limit.", 8 },
		{ "shaping_sent_bytes_total", "counter", "bytes", "Bytes that left the queues.",
		  1 },
		{ "shaping_dropped_packets_total", "counter", "drops",
		  "Packets that the queues dropped, to slow their senders.", 1 },
		{ "shaping_backlog_bytes", "gauge", "backlog", "Bytes that wait in the queues.",
		  1 },
	};
	const json_t *uplink;
	size_t i;

	for (const struct shaping_metric *m = metrics; m < metrics + ARRAY_SIZE(metrics); m++) {
		declare(out, m->name, m->type, m->help);
		json_array_foreach(uplinks, i, uplink) {
			for (size_t d = 0; d < ARRAY_SIZE(directions); d++) {
				const json_t *counts = json_object_get(uplink, directions[d]);

				begin_sample(out, m->name, uplink);
				fprintf(out, ",direction=\"%s\"} %lld\n", directions[d],
					json_count(counts, m->key) / m->divisor);
			}
		}
	}
}

static void print_feeds(FILE *out, const json_t *feeds, const char *metric, const char *key,
			const char *help)
{
	const json_t *feed;
	size_t i;

	declare(out, metric, "gauge", help);
	json_array_foreach(feeds, i, feed) {
		fprintf(out, "gwnat_%s", metric);
		print_label(out, '{', "set", json_object_get(feed, "set"));
		fprintf(out, "} %lld\n", *json_text(feed, key) ? 1 : json_count(feed, key));
	}
}

static void print_all(FILE *out, const json_t *counters, const json_t *status)
{
	gauge(out, "degraded", "Whether the configuration file is faulty, and not in use.",
	      streq(json_text(status, "state"), "degraded"));
	gauge(out, "forwarding", "Whether the kernel forwards IPv4.",
	      json_flag(status, "forwarding"));
	gauge(out, "fastpath_enabled", "Whether the configuration asks for the fast path.",
	      !streq(json_text(status, "fastpath"), "off"));
	gauge(out, "fastpath_running", "Whether the fast path is at work.",
	      streq(json_text(status, "fastpath"), "on"));
	gauge(out, "fastpath_connections", "Connections in the fast path's table.",
	      json_count(json_object_get(status, "module"), "connections"));
	gauge(out, "name_addresses",
	      "Addresses that are open because DNS gave them for a set's name.",
	      json_count(status, "name_addresses"));
	gauge(out, "grants", "Grants that are in force.", json_count(status, "grants"));
	gauge(out, "blocks", "Blocks that are in force.", json_count(status, "blocks"));
	print_feeds(out, json_object_get(status, "feeds"), "feed_entries", "entries",
		    "Entries that a set has from its file.");
	print_feeds(out, json_object_get(status, "feeds"), "feed_modified_timestamp_seconds",
		    "modified", "When the file that gave them was written.");
	print_feeds(out, json_object_get(status, "feeds"), "feed_failed", "failure",
		    "Whether a set's file was missing, empty or faulty when it was last read.");
	print_history(out, json_object_get(status, "history"));
	print_traffic(out, json_object_get(counters, "interfaces"), "packets", "Packets");
	print_traffic(out, json_object_get(counters, "interfaces"), "bytes", "IP bytes");
	print_named(out, json_object_get(counters, "declined"), "declined_total", "reason",
		    "Packets that took the slow path. gwctl counters explains each reason.");
	print_named(out, json_object_get(counters, "events"), "events_total", "event",
		    "Other events. gwctl counters explains each.");
	print_routes(out, json_object_get(status, "watched_routes"));
	print_shaping(out, json_object_get(status, "shaped_uplinks"));
	gauge(out, "shaping_problems", "Places where shaping is asked for, and is not in force.",
	      (json_int_t)json_array_size(json_object_get(status, "shaping_problems")));
}

/* node_exporter is not root, and must never see half a file. */
static int replace(const char *path, const char *text)
{
	struct staged_file staged = { 0 };
	struct error error = { 0 };
	struct stat old;

	if (!stat(path, &old) && !S_ISREG(old.st_mode))
		fail_with(&error, ERROR_FILE,
			  "%s is not a regular file; name one such as gwnat.prom", path);
	else if (!file_stage(&staged, path, text, FILE_UNTIL_REBOOT, &error) &&
		 chmod(staged.temporary, 0644))
		fail_with(&error, ERROR_FILE, "cannot make %s readable: %m", path);
	if (!error.count)
		file_publish(&staged, &error);
	file_discard(&staged);
	print_complaint(error.message);
	return error.count ? EXIT_REFUSED : 0;
}

int print_metrics(struct invocation *in, const char *path)
{
	int status = call(in, "status");
	json_t *state = json_incref(in->result);
	char *text;
	size_t size;
	FILE *out;

	if (!status)
		status = call(in, "counters");
	if (!status) {
		out = must(open_memstream(&text, &size));
		print_all(out, in->result, state);
		fclose(out);
		if (path)
			status = replace(path, text);
		else
			fputs(text, stdout);
		free(text);
	}
	json_decref(state);
	return status;
}
