/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_RULESET_H
#define GWNAT_RULESET_RULESET_H

#include "model/model.h"
#include "model/rich.h"
#include "ruleset/learned.h"

/* The contents of gwnat's nftables table, as plain data. */

#define KEY_SIZE 16

/* What a step reads. Values are laid out as nftables' registers hold them. */
enum field {
	FIELD_IIFNAME,
	FIELD_OIFNAME,
	FIELD_IIF, /* 0 for this host's own packets */
	FIELD_OIF, /* 0 until the way out is known */
	FIELD_IIFTYPE,
	FIELD_NFPROTO,
	FIELD_L4PROTO,
	FIELD_ETHER_SADDR,
	FIELD_ETHER_DADDR,
	FIELD_IP_SADDR,
	FIELD_IP_DADDR,
	FIELD_IP6_SADDR,
	FIELD_IP6_DADDR,
	FIELD_SPORT,
	FIELD_DPORT,
	FIELD_ICMP_TYPE,
	FIELD_ICMP_CODE,
	FIELD_TCP_FLAGS,
	FIELD_PACKET_TYPE,
	FIELD_MARK,
	FIELD_PRIORITY,
	FIELD_CT_MARK,
	FIELD_CT_STATE,
	FIELD_CT_STATUS,
	FIELD_CT_DIRECTION, /* 0 for the first packet's */
	FIELD_CT_IP_DADDR, /* these three are the first packet's, before any port forward */
	FIELD_CT_IP6_DADDR,
	FIELD_CT_DPORT,
	FIELD_CT_REPLY_IP6_DADDR, /* the first packet's source, once translated */
	FIELD_ROUTE_BACK, /* 0 unless the route to the source leaves by the incoming interface */
	FIELD_ROUTE_BACK_ANY, /* 0 unless it leaves by some interface */
	FIELD_ROUTE_BACK_NAME, /* that interface */
	FIELD_SOURCE_TYPE, /* RTN_LOCAL if this host has the address */
	FIELD_DESTINATION_TYPE,
	FIELD_LEARN_TAG, /* these three are of a struct learn_request in a UDP datagram */
	FIELD_LEARN_IP,
	FIELD_LEARN_IP6,
	/* From here on, what conntrack's entries do not show. */
	FIELD_UID, /* of this host's own packet */
	FIELD_IPSEC_IN, /* 1 if it arrived in IPsec */
	FIELD_IPSEC_OUT, /* 1 if it will leave so */
	FIELD_COUNT
};

extern const uint8_t field_sizes[FIELD_COUNT];

enum verdict_code {
	VERDICT_NONE,
	VERDICT_ACCEPT,
	VERDICT_DROP,
	VERDICT_RETURN,
	VERDICT_JUMP,
	VERDICT_GOTO,
};

struct verdict {
	enum verdict_code code;
	const struct chain *chain;
};

/* A closed range of keys. Bytes past the key's size are zero. */
struct element {
	uint8_t first[KEY_SIZE], last[KEY_SIZE];
	struct verdict verdict; /* in a map */
};

enum set_flag {
	SET_INTERVALS = BIT(0),
	SET_VERDICTS = BIT(1),
	SET_DYNAMIC = BIT(2), /* the kernel adds the elements, each with a count of its own */
	SET_ATTEMPTS = BIT(3), /* the key goes on with the destination and the protocol */
	SET_WITH_PORT = BIT(4), /* and then with the destination port */
	SET_PRIORITIES = BIT(5), /* a dynamic map, whose elements have a priority instead */
};

/* A name always stands for the same key and flags, so a commit need only compare elements. */
struct set {
	char *name;
	enum field key;
	unsigned int flags;
	uint8_t prefix_length; /* if not 0, every element is such a prefix, and lookups mask the key */
	struct element *elements; /* sorted and disjoint after set_normalise() */
	size_t count;
	uint32_t timeout; /* of what the kernel adds, in seconds; or 0 */
	const struct object *named; /* the set whose names give it addresses, or NULL */
	const struct learned *learned; /* those addresses; may be NULL */
};

enum step_kind {
	STEP_EQUAL, /* the first .length bytes of .field are .value */
	STEP_MASKED, /* .field & .mask is .value */
	STEP_RANGE, /* .field is from .value to .last */
	STEP_IN_SET,
	STEP_DISPATCH, /* take the verdict that .set has for .field, if any */
	STEP_COUNT, /* in the counter .name */
	STEP_COUNT_BY, /* in the element of .set for .field */
	STEP_LEARN, /* .field goes into .set, or its time there starts again */
	STEP_OVER_LIMIT, /* .field has more connections in .set than .value */
	STEP_RATE, /* packets stay within .rate */
	STEP_LOG,
	STEP_ASSIGN, /* .field becomes (.field & .mask) ^ .value */
	STEP_TAKE_TURN, /* the priority becomes the next of .turns */
	STEP_REMEMBER, /* .set gets the priority for .field, unless it is full */
	STEP_RECALL, /* the priority becomes what .set has for .field, if anything */
	STEP_CLAMP_MSS,
	STEP_HELP,
	STEP_NOTRACK,
	STEP_MASQUERADE,
	STEP_TRANSLATE,
	STEP_QUEUE, /* to gwnatd, if it listens; by iptables' target if .value[0] is set */
	STEP_REJECT,
	STEP_VERDICT,
};

enum side {
	SIDE_SOURCE,
	SIDE_DESTINATION
};

/* Without addresses, a redirect to this host or a masquerade. Without ports, those are kept. */
struct translation {
	enum side side;
	struct prefix first, last;
	struct port_range ports;
	uint32_t flags; /* NF_NAT_RANGE_* */
	uint8_t kept_family; /* if not 0, only the port changes, in packets of this family */
};

struct step {
	enum step_kind kind;
	enum field field;
	bool negated;
	uint8_t length;
	uint8_t value[KEY_SIZE];
	union {
		uint8_t mask[KEY_SIZE];
		uint8_t last[KEY_SIZE];
		const struct set *set;
		const char *name;
		struct verdict verdict;
		struct rate rate;
		struct rich_log log;
		struct translation translation;
		struct reject_type
			reject; /* its code is of nftables' own list if it has no family */
		struct {
			uint32_t first, count;
		} turns;
		uint16_t mss; /* 0 follows the route */
	};
};

/* Notes that name an item which the object may have only by default, or has several of. */
#define NOTE_TARGET "target"
#define NOTE_FORWARD_TO "forward-to"

#define NOTE_BLOCK "it is blocked"

/* What a rule was made from. It points into the ruleset's model. */
struct origin {
	const struct object *object;
	const struct item *item; /* NULL where several share a rule */
	const char *note; /* for a rule that no item stands for */
};

struct rule {
	struct origin origin;
	struct step *steps;
	size_t count;
	int order;
	size_t age; /* how many rules its chain had before it */
	uint8_t family; /* the one that its matches have narrowed it to, or 0 */
	int16_t protocol; /* likewise, plus 1 */
	bool impossible; /* its matches exclude each other, and it is left out */
};

/* Where the kernel calls a base chain. */
struct attachment {
	const char *type;
	unsigned int hook;
	int priority;
};

struct chain {
	char *name;
	struct attachment base; /* .type is NULL for a regular chain */
	struct origin origin; /* that of each rule that is added */
	const struct object *zone; /* packets come here once they are given to it */
	struct rule **rules;
	size_t count;
	int last_order; /* the highest so far */
};

struct counter {
	const char *name;
	const char *help;
};

struct ruleset {
	struct model *model; /* what it was compiled from, without altnames or host lists */
	struct dict chains, sets, counters, helpers; /* by name */
	unsigned int other_holders;
};

/* Makes it last until one more ruleset_free(). */
struct ruleset *ruleset_hold(const struct ruleset *ruleset);
void ruleset_free(struct ruleset *ruleset);

/* Names join their parts with '/', which no object's name contains. Each must be new. */
struct chain *chain_new(struct ruleset *ruleset, const char *format, ...) PRINTF(2, 3);
struct set *set_new(struct ruleset *ruleset, enum field key, unsigned int flags, const char *format,
		    ...) PRINTF(4, 5);
/* NULL if there is none yet. */
struct chain *chain_find(const struct ruleset *ruleset, const char *format, ...) PRINTF(2, 3);
struct set *set_find(const struct ruleset *ruleset, const char *format, ...) PRINTF(2, 3);
/* Deletes a chain that has no rules and returns NULL; otherwise returns the chain. */
struct chain *chain_prune(struct ruleset *ruleset, struct chain *chain);
/* No rule may use it. */
void set_delete(struct ruleset *ruleset, struct set *set);

/* The first puts a rule after all that the chain has. */
struct rule *rule_add(struct chain *chain);
struct rule *rule_add_ordered(struct chain *chain, int order);
/* Puts each chain's rules in their places: by order, and then by age. */
void ruleset_sort_rules(struct ruleset *ruleset);

void set_add(struct set *set, const struct element *element);
/* Sorts the elements, and joins those that touch and share a verdict. */
void set_normalise(struct set *set);
const struct element *set_lookup(const struct set *set, const uint8_t key[KEY_SIZE]);

/* Big-endian arithmetic. Both return false on wrapping round. */
bool key_increment(uint8_t *key, size_t size);
bool key_decrement(uint8_t *key, size_t size);

bool verdict_equal(struct verdict a, struct verdict b);

#endif
