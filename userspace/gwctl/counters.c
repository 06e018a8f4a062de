// SPDX-License-Identifier: GPL-2.0
#include "gwctl/gwctl.h"

#define ROW "%-15s %-*s %-4s"

static void print_bytes(json_int_t bytes)
{
	static const char *const units[] = { "kB", "MB", "GB", "TB", "PB", "EB" };
	double size = (double)bytes / 1000;
	size_t unit = 0;

	if (bytes < 1000) {
		printf(" %7lld B ", bytes);
		return;
	}
	for (; size >= 999.95 && unit + 1 < ARRAY_SIZE(units); unit++)
		size /= 1000;
	printf(" %7.1f %s", size, units[unit]);
}

static void print_path(const json_t *interface, const char *path, bool first, int zone_width)
{
	const json_t *traffic = json_object_get(interface, path);

	printf(ROW, first ? json_text(interface, "name") : "", zone_width,
	       first ? json_text(interface, "zone") : "", path);
	printf(" %12lld", json_count(traffic, "rx_packets"));
	print_bytes(json_count(traffic, "rx_bytes"));
	printf(" %12lld", json_count(traffic, "tx_packets"));
	print_bytes(json_count(traffic, "tx_bytes"));
	putchar('\n');
}

/* Those at zero are left to --json. */
static void print_named(const json_t *counters, const char *heading)
{
	const json_t *counter;
	size_t i;

	json_array_foreach(counters, i, counter) {
		if (!json_count(counter, "count"))
			continue;
		if (heading)
			printf("\n%s\n", heading);
		heading = NULL;
		printf("%12lld  %-18s %s\n", json_count(counter, "count"),
		       json_text(counter, "name"), json_text(counter, "help"));
	}
}

static void render_counters(const struct invocation *in)
{
	const json_t *interfaces = json_object_get(in->result, "interfaces"), *interface;
	int width = 4;
	size_t i;

	json_array_foreach(interfaces, i, interface)
		if ((int)strlen(json_text(interface, "zone")) > width)
			width = (int)strlen(json_text(interface, "zone"));
	printf(ROW " %12s %10s %12s %10s\n", "INTERFACE", width, "ZONE", "PATH", "RX PACKETS",
	       "RX BYTES", "TX PACKETS", "TX BYTES");
	json_array_foreach(interfaces, i, interface) {
		print_path(interface, "fast", true, width);
		print_path(interface, "slow", false, width);
	}
	print_named(json_object_get(in->result, "declined"), "Why traffic took the slow path");
	print_named(json_object_get(in->result, "events"), "Events");
}

int run_counters(struct invocation *in)
{
	return call_and_print(in, "counters", 0, render_counters);
}

void help_counters(const struct command *command)
{
	puts("Usage: gwctl counters\n\n"
	     "Forwarded traffic by interface and path, in IP bytes, and why any of it was slow.");
}
