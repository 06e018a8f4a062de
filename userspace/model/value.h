/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_VALUE_H
#define GWNAT_MODEL_VALUE_H

#include "base/util.h"
#include "net/address.h"
#include "net/protocol.h"

#define NAME_LENGTH_MAX 64
#define VALUE_TEXT_MAX 1024

enum target {
	TARGET_DEFAULT,
	TARGET_ACCEPT,
	TARGET_REJECT,
	TARGET_DROP
};

enum allow_list {
	ALLOW_LIST_NO,
	ALLOW_LIST_YES,
	ALLOW_LIST_AUTO
};

enum log_denied {
	DENIED_OFF,
	DENIED_ALL,
	DENIED_UNICAST,
	DENIED_BROADCAST,
	DENIED_MULTICAST
};

/* As the nodes see it. */
enum direction {
	DOWNLOAD,
	UPLOAD,
	DIRECTION_COUNT
};

#define BIT_RATE_MIN 100000ULL
#define BIT_RATE_MAX 1000000000000ULL

/* In bits a second. Both are 0 for no limit. */
struct bit_rates {
	uint64_t of[DIRECTION_COUNT];
};

struct icmp_type;

/* In place of a prefix's family. The compiler sees only the addresses: see model/supplement.h. */
#define FAMILY_HOST_LIST UINT8_MAX

union value {
	struct prefix prefix; /* of a source: family 0 means "set:NAME" */
	int number;
	struct port_range ports;
	struct bit_rates rates;
	const struct icmp_type *icmp;
	void *detail; /* anything larger, allocated; see item_kind.has_detail */
};

/* What a parser fills in. It starts zeroed. */
struct parsed {
	union value value;
	char text[VALUE_TEXT_MAX]; /* the canonical spelling, or the cause of a refusal */
	const char *culprit; /* of a refusal: the value's keyword that is at fault, if one is */
};

/* Writes the text, and returns @valid. */
bool parse_result(struct parsed *out, bool valid, const char *format, ...) PRINTF(3, 4);
#define parsed_as(out, ...) parse_result(out, true, __VA_ARGS__)
#define parse_refuse(out, ...) parse_result(out, false, __VA_ARGS__)

/* Digits only: no sign, space or base prefix. */
bool read_number(const char *text, unsigned long max, unsigned long *number);

/* 32 bits, in decimal or after 0x. */
bool read_bits(const char *text, uint32_t *bits);
/* The value is the word's place in the list. Leaves the refusal to the caller. */
bool parse_word(const char *input, const char *const *words, size_t count, struct parsed *out);

/* What a policy may name in place of a zone. */
#define ZONE_ANY "ANY"
#define ZONE_HOST "HOST"
/* Each other zone that masquerades, unless an allow-list covers the pair. */
#define ZONE_UPLINK "UPLINK"

bool zone_name_is_symbolic(const char *name);
bool parse_zone_name(const char *input, struct parsed *out);

bool parse_name(const char *input, struct parsed *out);
bool parse_description(const char *input, struct parsed *out);
bool parse_path(const char *input, struct parsed *out);
bool parse_switch(const char *input, struct parsed *out);
bool parse_target(const char *input, struct parsed *out);
bool parse_family(const char *input, struct parsed *out);
bool parse_priority(const char *input, struct parsed *out);
bool parse_zone_priority(const char *input, struct parsed *out);
bool parse_allow_list(const char *input, struct parsed *out);
bool parse_log_denied(const char *input, struct parsed *out);
bool parse_node_limit(const char *input, struct parsed *out);
bool parse_mark_mask(const char *input, struct parsed *out);
bool parse_uplink_mark(const char *input, struct parsed *out);

#endif
