/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_ITEM_H
#define GWNAT_MODEL_ITEM_H

#include "base/error.h"
#include "model/value.h"

enum object_kind {
	OBJECT_SETTINGS,
	OBJECT_ZONE,
	OBJECT_POLICY,
	OBJECT_SERVICE,
	OBJECT_SET,
	OBJECT_HA,
	OBJECT_DIRECT,
	OBJECT_ROUTES,
	OBJECT_KIND_COUNT
};

/* The order in which help and listings show them. The numbers are never stored. */
enum item_id {
	ITEM_SUMMARY,
	ITEM_DESCRIPTION,
	ITEM_FROM,
	ITEM_TO,
	ITEM_PRIORITY,
	ITEM_TARGET,
	ITEM_INTERFACE,
	ITEM_SOURCE,
	ITEM_SERVICE,
	ITEM_INCLUDE,
	ITEM_PORT,
	ITEM_SOURCE_PORT,
	ITEM_PROTOCOL,
	ITEM_DESTINATION,
	ITEM_HELPER,
	ITEM_ICMP_BLOCK,
	ITEM_ICMP_BLOCK_INVERSION,
	ITEM_MASQUERADE,
	ITEM_SNAT,
	ITEM_FORWARD_PORT,
	ITEM_FORWARD,
	ITEM_FORWARD_TO,
	ITEM_RULE,
	ITEM_NODE_LIMIT,
	ITEM_NO_FASTPATH,
	ITEM_FAMILY,
	ITEM_ENTRY,
	ITEM_IPSET_TYPE,
	ITEM_MEMBER,
	ITEM_SHARE,
	ITEM_INSIDE,
	ITEM_OUTSIDE,
	ITEM_SYNC,
	ITEM_HEARTBEAT,
	ITEM_REFRESH,
	ITEM_FAILBACK,
	ITEM_DIRECT_CHAIN,
	ITEM_DIRECT_RULE,
	ITEM_ROUTE,
	ITEM_DEFAULT_ZONE,
	ITEM_FASTPATH,
	ITEM_FASTPATH_DIRECT,
	ITEM_NO_FASTPATH_MARK,
	ITEM_CHECK_UPLINK_SOURCES,
	ITEM_FORWARD_IPV6,
	ITEM_LOG_DENIED,
	ITEM_NODE_ACCOUNTING,
	ITEM_NAT_LOG,
	ITEM_ID_COUNT
};

enum item_arity {
	ARITY_MULTI, /* any number of distinct values */
	ARITY_SINGLE, /* a new value replaces the old */
	ARITY_FLAG, /* present or absent */
};

/* One row of the table that options, the file, JSON and help are all made from. */
struct item_kind {
	const char *name;
	const char *argument; /* for help */
	const char *help;
	bool (*parse)(const char *input, struct parsed *out);
	const char *fallback; /* what an absent single item means */
	unsigned int objects; /* bits of enum object_kind */
	enum item_arity arity;
	enum object_kind refers_to; /* the text names such an object; 0 if it names none */
	bool verbatim; /* spaces, commas and '#' belong to the value */
	bool has_detail; /* the value is memory of its own */
	bool exclusive; /* a value belongs to at most one object */
	bool keeps_spelling; /* firewalld's clients look for a value as they typed it */
};

extern const struct item_kind item_kinds[ITEM_ID_COUNT];

/* Immutable, and shared between the copies of an object. */
struct item {
	union value value;
	const char *text; /* canonical; empty for a flag */
	const char *spelling; /* what a file should say: .text, or the same as it was typed */
	unsigned int references;
	unsigned int line; /* where a file had it when that was read, or 0 */
	enum item_id id;
	char key[]; /* unique in an object: "NAME=TEXT", or "NAME" unless several are allowed */
};

#define ITEM_KEY_MAX (VALUE_TEXT_MAX + 64)

static inline const struct item_kind *item_kind(const struct item *item)
{
	return &item_kinds[item->id];
}

static inline bool item_applies(enum item_id id, enum object_kind kind)
{
	return item_kinds[id].objects & BIT(kind);
}

/* Both return an enum item_id, or -1. */
int item_id_named(enum object_kind kind, const char *name);
int item_id_resembling(enum object_kind kind, const char *name);

void item_key(char key[ITEM_KEY_MAX], enum item_id id, const char *text);

/* A complaint starts with @owner. A flag ignores @input. Returns NULL on error. */
struct item *item_parse(enum item_id id, const char *input, const char *owner, unsigned int line,
			struct error *error);
struct item *item_hold(struct item *item);
void item_release(struct item *item);

struct reference {
	enum object_kind kind;
	const char *name;
};

#define REFERENCES_MAX 3

/* Lists the objects that an item refers to, and returns their number. */
size_t item_references(const struct item *item, struct reference references[REFERENCES_MAX]);

/* Cuts the next value out of a list, as strsep() does. Returns NULL at its end. */
char *item_next_value(enum item_id id, char **list);

#endif
