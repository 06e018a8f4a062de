/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_RICH_H
#define GWNAT_MODEL_RICH_H

#include "model/nat.h"
#include "net/icmp.h"

/* firewalld's rich-rule language. */

#define LOG_PREFIX_MAX 127

/* The keywords, in the order in which a rule is printed. */
enum rich_part {
	RICH_RULE, /* also stands for "none" */
	RICH_SOURCE,
	RICH_DESTINATION,

	RICH_SERVICE,
	RICH_PORT,
	RICH_SOURCE_PORT,
	RICH_PROTOCOL,
	RICH_ICMP_BLOCK,
	RICH_ICMP_TYPE,
	RICH_MASQUERADE,
	RICH_FORWARD_PORT,
	RICH_MSS_CLAMP,

	RICH_LOG,
	RICH_NFLOG,
	RICH_AUDIT,

	RICH_ACCEPT,
	RICH_REJECT,
	RICH_DROP,
	RICH_MARK,
	RICH_PART_COUNT
};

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

/* rich_words.c: a rule's text, sorted by keyword and attribute. */

enum rich_attribute {
	ATTRIBUTE_PRIORITY,
	ATTRIBUTE_FAMILY,
	ATTRIBUTE_ADDRESS,
	ATTRIBUTE_MAC,
	ATTRIBUTE_IPSET,
	ATTRIBUTE_INVERT,
	ATTRIBUTE_NAME,
	ATTRIBUTE_VALUE,
	ATTRIBUTE_PORT,
	ATTRIBUTE_PROTOCOL,
	ATTRIBUTE_TO_PORT,
	ATTRIBUTE_TO_ADDR,
	ATTRIBUTE_GROUP,
	ATTRIBUTE_PREFIX,
	ATTRIBUTE_LEVEL,
	ATTRIBUTE_QUEUE_SIZE,
	ATTRIBUTE_TYPE,
	ATTRIBUTE_SET,
	ATTRIBUTE_LIMIT, /* the value of the "limit" that follows a keyword */
	ATTRIBUTE_BURST,
	ATTRIBUTE_COUNT
};

struct rich_words {
	bool present[RICH_PART_COUNT];
	const char *values[RICH_PART_COUNT][ATTRIBUTE_COUNT]; /* NULL if absent */
	char storage[VALUE_TEXT_MAX + 1];
};

const char *rich_part_name(enum rich_part part);
const char *rich_attribute_name(enum rich_attribute attribute);
/* @words starts zeroed. On failure, @out has the cause. */
bool rich_split(const char *input, struct rich_words *words, struct parsed *out);

#endif
