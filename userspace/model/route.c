// SPDX-License-Identifier: GPL-2.0
#include "model/route.h"

#include <linux/rtnetlink.h>

#include "model/address_syntax.h"
#include "net/route.h"

#define BLANKS " \t"
#define ROUTE_FORM \
	"write PREFIX via ADDRESS [dev IF] [metric N] [table N] [mtu N] [watch [ADDRESS]]"
#define MTU_MAX 65520

static bool read_field(const char *key, const char *text, unsigned long min, unsigned long max,
		       uint32_t *field, struct parsed *out)
{
	unsigned long number;

	if (*field)
		return parse_refuse(out, "%s is given twice", key);
	if (!read_number(text, max, &number) || number < min)
		return parse_refuse(out, "%s is a number from %lu to %lu", key, min, max);
	*field = number;
	return true;
}

static bool read_pair(struct route *route, const char *key, const char *text, struct parsed *out)
{
	struct parsed part = { 0 };

	if (!strcasecmp(key, "metric"))
		return read_field(key, text, 0, UINT32_MAX, &route->metric, out);
	if (!strcasecmp(key, "mtu"))
		return read_field(key, text, 68, MTU_MAX, &route->mtu, out);
	if (!strcasecmp(key, "table"))
		return !strcasecmp(text, "main") ||
		       read_field(key, text, 1, UINT32_MAX, &route->table, out);
	if (!strcasecmp(key, "via") && !route->via.family) {
		if (!parse_address(text, &part))
			return parse_refuse(out, "via %.100s: %.200s", text, part.text);
		route->via = part.value.prefix;
		return true;
	}
	if (!strcasecmp(key, "dev") && !route->device[0]) {
		if (!parse_interface(text, &part))
			return parse_refuse(out, "dev %.100s: %.200s", text, part.text);
		if (strchr(part.text, '+'))
			return parse_refuse(out, "dev names one interface, not a wildcard");
		memcpy(route->device, part.text, IFNAMSIZ);
		return true;
	}
	return parse_refuse(out, "\"%.100s\" is out of place; " ROUTE_FORM, key);
}

/* The address after "watch" may be left out, so this looks at @rest before it takes a word. */
static bool read_watch(struct route *route, char **rest, struct parsed *out)
{
	const char *next = *rest ? *rest + strspn(*rest, BLANKS) : "";
	struct parsed address = { 0 };

	if (route->watched)
		return parse_refuse(out, "watch is given twice");
	route->watched = true;
	if (strcspn(next, ".:") >= strcspn(next, BLANKS))
		return true;
	next = strtok_r(NULL, BLANKS, rest);
	if (!parse_address(next, &address))
		return parse_refuse(out, "watch %.100s: %.200s", next, address.text);
	route->probe = address.value.prefix;
	if (!prefix_is_unicast(&route->probe))
		return parse_refuse(out, "watch %.100s: name one other host, which answers pings",
				    next);
	return true;
}

static bool check_watch(const struct route *route, struct parsed *out)
{
	if (route->probe.family && route->probe.family != route->destination.family)
		return parse_refuse(
			out, "the prefix and the address to watch must both be IPv4, or both IPv6");
	if (route->watched && route->metric >= ROUTE_DEMOTION)
		return parse_refuse(out, "a watched route's metric is below %u", ROUTE_DEMOTION);
	return true;
}

static bool read_destination(struct route *route, const char *text, struct parsed *out)
{
	struct parsed prefix = { 0 };

	if (!strcasecmp(text, "default")) {
		int family = route->via.family ? route->via.family : route->probe.family;

		route->destination.family = family ? family : AF_INET;
		return true;
	}
	if (!parse_prefix(text, &prefix))
		return parse_refuse(out, "%.200s", prefix.text);
	route->destination = prefix.value.prefix;
	return true;
}

static void print_route(FILE *text, const struct route *route)
{
	char address[ADDRESS_TEXT_MAX];

	fputs(prefix_text(&route->destination, address), text);
	if (route->via.family)
		fprintf(text, " via %s", prefix_text(&route->via, address));
	if (route->device[0])
		fprintf(text, " dev %s", route->device);
	if (route->metric)
		fprintf(text, " metric %u", route->metric);
	if (route->table)
		fprintf(text, " table %u", route->table);
	if (route->mtu)
		fprintf(text, " mtu %u", route->mtu);
	if (route->watched)
		fputs(" watch", text);
	if (route->probe.family)
		fprintf(text, " %s", prefix_text(&route->probe, address));
}

bool parse_route(const char *input, struct parsed *out)
{
	char copy[VALUE_TEXT_MAX], *rest;
	struct route route = { 0 };
	const char *destination, *key;
	FILE *text;

	snprintf(copy, sizeof(copy), "%.*s", (int)strcspn(input, "#"), input);
	destination = strtok_r(copy, BLANKS, &rest);
	if (!destination)
		return parse_refuse(out, ROUTE_FORM);
	while ((key = strtok_r(NULL, BLANKS, &rest))) {
		const char *value;

		if (!strcasecmp(key, "watch")) {
			if (!read_watch(&route, &rest, out))
				return false;
			continue;
		}
		value = strtok_r(NULL, BLANKS, &rest);
		if (!value)
			return parse_refuse(out, "\"%.100s\" lacks its value; " ROUTE_FORM, key);
		if (!read_pair(&route, key, value, out))
			return false;
	}
	if (!read_destination(&route, destination, out))
		return false;
	if (route.via.family && route.via.family != route.destination.family)
		return parse_refuse(out,
				    "the prefix and its next hop must both be IPv4, or both IPv6");
	if (route.table == RT_TABLE_LOCAL)
		return parse_refuse(out, "table %d is the kernel's own; choose another",
				    RT_TABLE_LOCAL);
	if (is_uplink_table(route.table))
		return parse_refuse(out, "table %u is gwnat's own, for an uplink; choose another",
				    route.table);
	if (!check_watch(&route, out))
		return false;
	if (route.table == RT_TABLE_MAIN)
		route.table = 0;

	out->value.detail = memcpy(xzalloc(sizeof(route)), &route, sizeof(route));
	text = must(fmemopen(out->text, sizeof(out->text), "w"));
	print_route(text, &route);
	fclose(text);
	return true;
}
