/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_RICH_H
#define GWNAT_MODEL_RICH_H

#include "model/nat.h"
#include "model/rich_words.h"
#include "net/icmp.h"

/* firewalld's rich-rule language. */

#define MSS_MIN 536
#define LOG_PREFIX_MAX 127

/* Neither a prefix nor a set means any address. */
struct rich_address {
	bool negated;
	struct prefix prefix;
	char set[NAME_LENGTH_MAX + 1];
};

struct rate {
	uint32_t count; /* 0 for no limit */
	uint32_t seconds, burst;
};

struct rich_log {
	enum rich_part kind;
	char prefix[LOG_PREFIX_MAX + 1];
	uint8_t level;
	uint8_t flags; /* NF_LOG_UID and the like, for a direct rule */
	uint16_t group, queue_size;
	struct rate limit;
};

struct rich_rule {
	int priority;
	int family; /* 0 for both */
	struct rich_address source, destination;

	enum rich_part element;
	union {
		char service[NAME_LENGTH_MAX + 1];
		struct port_range ports;
		uint8_t protocol;
		const struct icmp_type *icmp;
		struct port_forward forward;
		uint16_t mss; /* 0 follows the path's MTU */
	};

	struct rich_log log, audit;

	enum rich_part action;
	const struct reject_type *reject; /* NULL for "port unreachable" */
	uint32_t mark, mark_kept; /* the new mark is (old & mark_kept) ^ mark */
	struct rate limit;
};

bool parse_rich_rule(const char *input, struct parsed *out);

#endif
