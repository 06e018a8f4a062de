// SPDX-License-Identifier: GPL-2.0
/* ICMP messages, under firewalld's names. */
#include "net/icmp.h"

#include "base/util.h"

#define ANY (-1)
#define NONE            \
	{               \
		-1, ANY \
	}

static const struct icmp_type icmp_types[] = {
	{ "address-unreachable", NONE, { 1, 3 } },
	{ "bad-header", NONE, { 4, 0 } },
	{ "beyond-scope", NONE, { 1, 2 } },
	{ "communication-prohibited", { 3, 13 }, { 1, 1 } },
	{ "destination-unreachable", { 3, ANY }, { 1, ANY } },
	{ "echo-reply", { 0, ANY }, { 129, ANY } },
	{ "echo-request", { 8, ANY }, { 128, ANY } },
	{ "failed-policy", NONE, { 1, 5 } },
	{ "fragmentation-needed", { 3, 4 }, NONE },
	{ "host-precedence-violation", { 3, 14 }, NONE },
	{ "host-prohibited", { 3, 10 }, NONE },
	{ "host-redirect", { 5, 1 }, NONE },
	{ "host-unknown", { 3, 7 }, NONE },
	{ "host-unreachable", { 3, 1 }, NONE },
	{ "ip-header-bad", { 12, 0 }, NONE },
	{ "mld-listener-done", NONE, { 132, ANY } },
	{ "mld-listener-query", NONE, { 130, ANY } },
	{ "mld-listener-report", NONE, { 131, ANY } },
	{ "mld2-listener-report", NONE, { 143, ANY } },
	{ "neighbour-advertisement", NONE, { 136, ANY } },
	{ "neighbour-solicitation", NONE, { 135, ANY } },
	{ "network-prohibited", { 3, 9 }, NONE },
	{ "network-redirect", { 5, 0 }, NONE },
	{ "network-unknown", { 3, 6 }, NONE },
	{ "network-unreachable", { 3, 0 }, NONE },
	{ "no-route", NONE, { 1, 0 } },
	{ "packet-too-big", NONE, { 2, ANY } },
	{ "parameter-problem", { 12, ANY }, { 4, ANY } },
	{ "port-unreachable", { 3, 3 }, { 1, 4 } },
	{ "precedence-cutoff", { 3, 15 }, NONE },
	{ "protocol-unreachable", { 3, 2 }, NONE },
	{ "redirect", { 5, ANY }, { 137, ANY } },
	{ "reject-route", NONE, { 1, 6 } },
	{ "required-option-missing", { 12, 1 }, NONE },
	{ "router-advertisement", { 9, ANY }, { 134, ANY } },
	{ "router-solicitation", { 10, ANY }, { 133, ANY } },
	{ "source-quench", { 4, ANY }, NONE },
	{ "source-route-failed", { 3, 5 }, NONE },
	{ "time-exceeded", { 11, ANY }, { 3, ANY } },
	{ "timestamp-reply", { 14, ANY }, NONE },
	{ "timestamp-request", { 13, ANY }, NONE },
	{ "tos-host-redirect", { 5, 3 }, NONE },
	{ "tos-host-unreachable", { 3, 12 }, NONE },
	{ "tos-network-redirect", { 5, 2 }, NONE },
	{ "tos-network-unreachable", { 3, 11 }, NONE },
	{ "ttl-zero-during-reassembly", { 11, 1 }, { 3, 1 } },
	{ "ttl-zero-during-transit", { 11, 0 }, { 3, 0 } },
	{ "unknown-header-type", NONE, { 4, 1 } },
	{ "unknown-option", NONE, { 4, 2 } },
};

static const struct reject_type reject_types[] = {
	{ "icmp-net-unreachable", AF_INET, 0 },
	{ "net-unreach", AF_INET, 0 },
	{ "icmp-host-unreachable", AF_INET, 1 },
	{ "host-unreach", AF_INET, 1 },
	{ "icmp-proto-unreachable", AF_INET, 2 },
	{ "proto-unreach", AF_INET, 2 },
	{ "icmp-port-unreachable", AF_INET, 3 },
	{ "port-unreach", AF_INET, 3 },
	{ "icmp-net-prohibited", AF_INET, 9 },
	{ "net-prohib", AF_INET, 9 },
	{ "icmp-host-prohibited", AF_INET, 10 },
	{ "host-prohib", AF_INET, 10 },
	{ "icmp-admin-prohibited", AF_INET, 13 },
	{ "admin-prohib", AF_INET, 13 },
	{ "icmp6-no-route", AF_INET6, 0 },
	{ "no-route", AF_INET6, 0 },
	{ "icmp6-adm-prohibited", AF_INET6, 1 },
	{ "adm-prohibited", AF_INET6, 1 },
	{ "icmp6-addr-unreachable", AF_INET6, 3 },
	{ "addr-unreach", AF_INET6, 3 },
	{ "icmp6-port-unreachable", AF_INET6, 4 },
	{ "port-unreach", AF_INET6, 4 },
	{ "tcp-reset", 0, -1 },
	{ "tcp-rst", 0, -1 },
};

const struct icmp_type *icmp_type_at(size_t index)
{
	return index < ARRAY_SIZE(icmp_types) ? &icmp_types[index] : NULL;
}

const struct reject_type *reject_type_named(const char *name, int family)
{
	for (size_t i = 0; i < ARRAY_SIZE(reject_types); i++) {
		const struct reject_type *type = &reject_types[i];

		if (!strcasecmp(name, type->name) && (!type->family || type->family == family))
			return type;
	}
	return NULL;
}
