// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/doctor/tables.h"

#include "gwnatd/host/sysctl.h"
#include "model/zone.h"
#include "netlink/neighbour.h"
#include "netlink/route.h"

#define CONNTRACK_MAX "net/netfilter/nf_conntrack_max"
#define CONNTRACK_BUCKETS "net/netfilter/nf_conntrack_buckets"
#define USUAL_CONNTRACK_MAX 262144L
#define TINY_CONNTRACK_MAX 4096
#define CONNECTIONS_A_NODE 64L
#define CHAIN_LENGTH_MAX 8L
#define NEARLY_FULL 0.8
#define FULL 0.98

static long power_of_two_from(long least)
{
	long power = 1;

	while (power < least)
		power *= 2;
	return power;
}

/* SEVERITY_INFO if there is room. */
static enum severity crowding(double used, double size)
{
	if (used >= FULL * size)
		return SEVERITY_ERROR;
	return used >= NEARLY_FULL * size ? SEVERITY_WARNING : SEVERITY_INFO;
}

static void prescribe_conntrack(json_t *found, long least)
{
	long size = least < USUAL_CONNTRACK_MAX ? USUAL_CONNTRACK_MAX : power_of_two_from(least);

	fix_by(found,
	       "sysctl -w net.netfilter.nf_conntrack_max=%ld net.netfilter.nf_conntrack_buckets=%ld",
	       size, size);
}

static void check_conntrack(struct examination *e)
{
	long limit = sysctl_read(CONNTRACK_MAX), buckets = sysctl_read(CONNTRACK_BUCKETS);
	long count = sysctl_read("net/netfilter/nf_conntrack_count");
	long wanted = CONNECTIONS_A_NODE * (long)e->usage->nodes.used;

	if (limit <= 0)
		return;
	if (crowding((double)count, (double)limit) != SEVERITY_INFO)
		prescribe_conntrack(
			finding(e, crowding((double)count, (double)limit), "conntrack-full",
				"Conntrack holds %ld connections of %ld. Once it is full, "
				"new ones are dropped. gwctl nodes shows whose they are.",
				count, limit),
			4 * limit);
	else if (limit < wanted || limit <= TINY_CONNTRACK_MAX)
		prescribe_conntrack(finding(e, SEVERITY_WARNING, "conntrack-small",
					    "Conntrack has room for only %ld connections, with %zu "
					    "nodes active.",
					    limit, e->usage->nodes.used),
				    4 * wanted);
	else if (buckets > 0 && limit > CHAIN_LENGTH_MAX * buckets)
		fix_by_sysctl(finding(e, SEVERITY_WARNING, "conntrack-buckets",
				      "Conntrack has %ld buckets for up to %ld connections, so "
				      "lookups slow down as it fills.",
				      buckets, limit),
			      CONNTRACK_BUCKETS, limit);
}

static void check_neighbours(struct examination *e, int family)
{
	const char *version = family == AF_INET ? "ipv4" : "ipv6";
	uint32_t nodes = e->usage->neighbours[family == AF_INET6];
	struct neighbour_table table;
	json_t *found = NULL;
	long size;

	if (neighbour_table_read(&e->facts->host->rtnl, family, &table) || !table.limit)
		return;
	if (crowding(table.entries, table.limit) != SEVERITY_INFO)
		found = finding(
			e, crowding(table.entries, table.limit), "neighbours-full",
			"The %s neighbour table holds %u entries of %u. Once it is full, other "
			"nodes cannot be reached.",
			version, table.entries, table.limit);
	/* Above gc_thresh2, which is half by default, entries are thrown out after five seconds. */
	else if (2 * nodes > table.limit)
		found = finding(
			e, SEVERITY_WARNING, "neighbours-small",
			"The %s neighbour table has room for %u entries, with %u nodes active.",
			version, table.limit, nodes);
	size = power_of_two_from(4L * (nodes > table.limit ? nodes : table.limit));
	if (found)
		fix_by(found,
		       "sysctl -w net.%s.neigh.default.gc_thresh1=%ld net.%s.neigh.default.gc_thresh2=%ld "
		       "net.%s.neigh.default.gc_thresh3=%ld",
		       version, size / 4, version, size / 2, version, size);
}

static void check_ports(struct examination *e)
{
	const struct port_pool *pool = &e->usage->fullest;
	char public[ADDRESS_TEXT_MAX], remote[ENDPOINT_TEXT_MAX];
	struct route_answer route;

	if (!pool->used || crowding(pool->used, pool->size) == SEVERITY_INFO)
		return;
	route_lookup(&e->facts->host->rtnl, &pool->example.remote.address, &route);
	fix_by(finding(e, crowding(pool->used, pool->size), "ports-exhausted",
		       "%u of the %u %ssource ports of %s are in use towards %s/%s. Once they are "
		       "gone, new connections there are dropped. Give the uplink more addresses, "
		       "FIRST to LAST, or cap the nodes with --node-limit.",
		       pool->used, pool->size, pool->size < 1024 ? "privileged " : "",
		       prefix_text(&pool->example.public.address, public),
		       endpoint_text(&pool->example.remote, remote),
		       protocol_name(pool->example.protocol)),
	       "gwctl zone add %s --snat FIRST-LAST",
	       zone_of_interface(e->model, route.interface)->name);
}

void examine_tables(struct examination *e)
{
	check_conntrack(e);
	check_neighbours(e, AF_INET);
	check_neighbours(e, AF_INET6);
	check_ports(e);
}
