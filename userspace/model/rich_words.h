/* SPDX-License-Identifier: GPL-2.0 */
/* A rich rule's text, sorted by keyword and attribute. */
#ifndef GWNAT_MODEL_RICH_WORDS_H
#define GWNAT_MODEL_RICH_WORDS_H

#include "model/value.h"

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
