/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every kind of item. A new one is a number here, a row in item_kinds.c, and the code that
 * acts on it: for a zone, a step in ruleset/steps.c.
 */
#ifndef GWNAT_MODEL_ITEM_KINDS_H
#define GWNAT_MODEL_ITEM_KINDS_H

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
	ITEM_VERSION,
	ITEM_FROM,
	ITEM_TO,
	ITEM_POLICY_SOURCE,
	ITEM_POLICY_DESTINATION,
	ITEM_PRIORITY,
	ITEM_INGRESS_PRIORITY,
	ITEM_EGRESS_PRIORITY,
	ITEM_ALLOW_LIST,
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
	ITEM_MODULE,
	ITEM_ICMP_BLOCK,
	ITEM_ICMP_BLOCK_INVERSION,
	ITEM_MASQUERADE,
	ITEM_SNAT,
	ITEM_FORWARD_PORT,
	ITEM_FORWARD,
	ITEM_FORWARD_TO,
	ITEM_RULE,
	ITEM_NODE_LIMIT,
	ITEM_BANDWIDTH,
	ITEM_NODE_RATE,
	ITEM_NO_FASTPATH,
	ITEM_FAMILY,
	ITEM_ENTRY,
	ITEM_NAME,
	ITEM_FILE,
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
	ITEM_UPLINK_MARK,
	ITEM_CHECK_UPLINK_SOURCES,
	ITEM_FORWARD_IPV6,
	ITEM_LOG_DENIED,
	ITEM_NODE_ACCOUNTING,
	ITEM_NAT_LOG,
	ITEM_RESOLVER,
	ITEM_NAME_MARGIN,
	ITEM_FLUSH_ON_RELOAD,
	ITEM_PANIC,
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
	bool ordered; /* where two values apply, the earlier one wins */
	bool keeps_spelling; /* firewalld's clients look for a value as they typed it */
};

#define PANIC_OFF "gwctl settings --panic off"

extern const struct item_kind item_kinds[ITEM_ID_COUNT];

#endif
