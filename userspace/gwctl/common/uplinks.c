// SPDX-License-Identifier: GPL-2.0
#include "gwctl/common/uplinks.h"

#include "base/json.h"
#include "model/rate_syntax.h"

void print_watched_routes(const json_t *routes, int width)
{
	const json_t *route;
	size_t i;

	json_array_foreach(routes, i, route) {
		printf("%-*s%s: %s", width, i ? "" : "watched", json_text(route, "route"),
		       json_text(route, "state"));
		if (*json_text(route, "problem"))
			printf(" (cannot ping %s: %s)", json_text(route, "pings"),
			       json_text(route, "problem"));
		putchar('\n');
	}
}

static void print_rates(const char *uplink, const char *bandwidth, const char *node_rate)
{
	fputs(uplink, stdout);
	if (*bandwidth)
		printf(", %s in equal parts", bandwidth);
	if (*node_rate)
		printf(", at most %s for a node", node_rate);
	putchar('\n');
}

/* Empty if there is no limit. */
static const char *rates_of(const json_t *uplink, const char *key, char text[RATE_TEXT_MAX])
{
	const struct bit_rates rates = { {
		[DOWNLOAD] = json_count(json_object_get(uplink, "download"), key),
		[UPLOAD] = json_count(json_object_get(uplink, "upload"), key),
	} };

	return rates.of[DOWNLOAD] ? bit_rates_text(&rates, text) : "";
}

void print_shaped_uplinks(const json_t *status, int width)
{
	char bandwidth[RATE_TEXT_MAX], node_rate[RATE_TEXT_MAX];
	const json_t *row;
	size_t i;

	json_array_foreach(json_object_get(status, "shaped_uplinks"), i, row) {
		printf("%-*s", width, i ? "" : "shaped");
		print_rates(json_text(row, "name"), rates_of(row, "bandwidth", bandwidth),
			    rates_of(row, "node_rate", node_rate));
	}
	json_array_foreach(json_object_get(status, "shaping_problems"), i, row)
		printf("%-*s%s; see gwctl doctor\n", width, "warning", json_text(row, "problem"));
}

void print_packet_shaping(const json_t *shaping, int width)
{
	if (!shaping)
		return;
	printf("%-*son ", width, "shaped");
	print_rates(json_text(shaping, "uplink"), json_text(shaping, "bandwidth"),
		    json_text(shaping, "node_rate"));
}
