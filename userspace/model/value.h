/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_VALUE_H
#define GWNAT_MODEL_VALUE_H

#include <sys/socket.h>

#include "base/util.h"

#define NAME_LENGTH_MAX 64
#define VALUE_TEXT_MAX 1024
#define ADDRESS_TEXT_MAX 52
#define ENDPOINT_TEXT_MAX (ADDRESS_TEXT_MAX + 8)
#define PORTS_TEXT_MAX 12
#define PROTOCOL_TEXT_MAX 4

struct prefix {
	uint8_t family; /* AF_INET or AF_INET6; AF_PACKET for a MAC address */
	uint8_t length;
	uint8_t address[16]; /* host bits are zero */
};

/* A protocol without ports has 0. */
struct endpoint {
	struct prefix address;
	uint16_t port;
};

struct port_range {
	uint8_t protocol;
	uint16_t first, last;
};

enum target {
	TARGET_DEFAULT,
	TARGET_ACCEPT,
	TARGET_REJECT,
	TARGET_DROP
};

enum log_denied {
	DENIED_OFF,
	DENIED_ALL,
	DENIED_UNICAST,
	DENIED_BROADCAST,
	DENIED_MULTICAST
};

union value {
	struct prefix prefix; /* of a source: family 0 means "set:NAME" */
	int number;
	struct port_range ports;
	const struct icmp_type *icmp;
	void *detail; /* anything larger, allocated; see item_kind.has_detail */
};

/* What a parser fills in. It starts zeroed. */
struct parsed {
	union value value;
	char text[VALUE_TEXT_MAX]; /* the canonical spelling, or the cause of a refusal */
};

/* Writes the text, and returns @valid. */
bool parse_result(struct parsed *out, bool valid, const char *format, ...) PRINTF(3, 4);
#define parsed_as(out, ...) parse_result(out, true, __VA_ARGS__)
#define parse_refuse(out, ...) parse_result(out, false, __VA_ARGS__)

/* Digits only: no sign, space or base prefix. */
bool read_number(const char *text, unsigned long max, unsigned long *number);

/* 32 bits, in decimal or after 0x. */
bool read_bits(const char *text, uint32_t *bits);
/* On failure, @out has the cause. */
bool read_ports(const char *range, const char *name, struct port_range *ports, struct parsed *out);
/* The value is the word's place in the list. Leaves the refusal to the caller. */
bool parse_word(const char *input, const char *const *words, size_t count, struct parsed *out);

/* These return @text. */
const char *prefix_text(const struct prefix *prefix, char text[ADDRESS_TEXT_MAX]);
const char *endpoint_text(const struct endpoint *end, char text[ENDPOINT_TEXT_MAX]);
const char *address_port_text(const char *address, unsigned int port, char text[ENDPOINT_TEXT_MAX]);
const char *ports_text(const struct port_range *ports, char text[PORTS_TEXT_MAX]);
/* NULL if it has only a number. */
const char *protocol_name(uint8_t number);
/* Its name, or else its number. */
const char *protocol_text(uint8_t number, char text[PROTOCOL_TEXT_MAX]);
/* For the few names that scripts commonly use in place of a number; otherwise 0. */
int well_known_port(const char *name);
bool protocol_has_ports(uint8_t number);

/* One whole address, from its bytes. */
struct prefix prefix_of_address(int family, const void *address);
/* The network that an address lies in. */
struct prefix prefix_shortened(struct prefix prefix, unsigned int length);
bool prefix_contains(const struct prefix *outer, const struct prefix *inner);
bool prefix_is_unicast(const struct prefix *address);
bool prefix_is_link_local(const struct prefix *prefix);

static inline bool ports_overlap(const struct port_range *a, const struct port_range *b)
{
	return a->protocol == b->protocol && a->first <= b->last && b->first <= a->last;
}

static inline bool prefix_equal(const struct prefix *a, const struct prefix *b)
{
	return !memcmp(a, b, sizeof(*a));
}

/* The set that a source's text names, or NULL. */
const char *source_set_name(const char *text);

static inline bool interface_is_wildcard(const char *name)
{
	return strchr(name, '+');
}

bool parse_name(const char *input, struct parsed *out);
bool parse_description(const char *input, struct parsed *out);
bool parse_switch(const char *input, struct parsed *out);
bool parse_target(const char *input, struct parsed *out);
bool parse_family(const char *input, struct parsed *out);
bool parse_priority(const char *input, struct parsed *out);
bool parse_interface(const char *input, struct parsed *out);
bool parse_prefix(const char *input, struct parsed *out);
bool parse_source(const char *input, struct parsed *out);
bool parse_ports(const char *input, struct parsed *out);
bool parse_protocol(const char *input, struct parsed *out);
bool parse_address(const char *input, struct parsed *out);
bool parse_mac(const char *input, struct parsed *out);
bool parse_log_denied(const char *input, struct parsed *out);
bool parse_node_limit(const char *input, struct parsed *out);
bool parse_mark_mask(const char *input, struct parsed *out);

#endif
