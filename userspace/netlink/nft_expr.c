// SPDX-License-Identifier: GPL-2.0
/* From the steps of a rule to libnftnl expressions, in the shapes that nft can print. */
#include "netlink/nft_expr.h"

#include <stdio.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <libnftnl/expr.h>
#include <libnftnl/rule.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_nat.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/xt_NFQUEUE.h>

/* NFT_RT_XFRM, which older headers lack. */
#define ROUTE_HAS_IPSEC 4
#define LEARN_AT(member) (sizeof(struct udphdr) + offsetof(struct learn_request, member))

static const uint8_t zeroes[KEY_SIZE];

enum loader {
	FROM_META,
	FROM_CT,
	FROM_CT_ORIGINAL,
	FROM_CT_REPLY,
	FROM_RT,
	FROM_PAYLOAD,
	FROM_FIB
};

static const struct load {
	enum loader loader;
	uint32_t key; /* of a payload, the header */
	uint32_t offset; /* of a route, what is asked about it */
} loads[FIELD_COUNT] = {
	[FIELD_IIFNAME] = { FROM_META, NFT_META_IIFNAME, 0 },
	[FIELD_OIFNAME] = { FROM_META, NFT_META_OIFNAME, 0 },
	[FIELD_IIFTYPE] = { FROM_META, NFT_META_IIFTYPE, 0 },
	[FIELD_NFPROTO] = { FROM_META, NFT_META_NFPROTO, 0 },
	[FIELD_L4PROTO] = { FROM_META, NFT_META_L4PROTO, 0 },
	[FIELD_ETHER_SADDR] = { FROM_PAYLOAD, NFT_PAYLOAD_LL_HEADER, 6 },
	[FIELD_IP_SADDR] = { FROM_PAYLOAD, NFT_PAYLOAD_NETWORK_HEADER, 12 },
	[FIELD_IP_DADDR] = { FROM_PAYLOAD, NFT_PAYLOAD_NETWORK_HEADER, 16 },
	[FIELD_IP6_SADDR] = { FROM_PAYLOAD, NFT_PAYLOAD_NETWORK_HEADER, 8 },
	[FIELD_IP6_DADDR] = { FROM_PAYLOAD, NFT_PAYLOAD_NETWORK_HEADER, 24 },
	[FIELD_SPORT] = { FROM_PAYLOAD, NFT_PAYLOAD_TRANSPORT_HEADER, 0 },
	[FIELD_DPORT] = { FROM_PAYLOAD, NFT_PAYLOAD_TRANSPORT_HEADER, 2 },
	[FIELD_ICMP_TYPE] = { FROM_PAYLOAD, NFT_PAYLOAD_TRANSPORT_HEADER, 0 },
	[FIELD_ICMP_CODE] = { FROM_PAYLOAD, NFT_PAYLOAD_TRANSPORT_HEADER, 1 },
	[FIELD_TCP_FLAGS] = { FROM_PAYLOAD, NFT_PAYLOAD_TRANSPORT_HEADER, 13 },
	[FIELD_IIF] = { FROM_META, NFT_META_IIF, 0 },
	[FIELD_PACKET_TYPE] = { FROM_META, NFT_META_PKTTYPE, 0 },
	[FIELD_MARK] = { FROM_META, NFT_META_MARK, 0 },
	[FIELD_PRIORITY] = { FROM_META, NFT_META_PRIORITY, 0 },
	[FIELD_CT_MARK] = { FROM_CT, NFT_CT_MARK, 0 },
	[FIELD_CT_STATE] = { FROM_CT, NFT_CT_STATE, 0 },
	[FIELD_CT_STATUS] = { FROM_CT, NFT_CT_STATUS, 0 },
	[FIELD_ROUTE_BACK] = { FROM_FIB, NFTA_FIB_F_SADDR | NFTA_FIB_F_IIF | NFTA_FIB_F_PRESENT,
			       NFT_FIB_RESULT_OIF },
	[FIELD_ROUTE_BACK_ANY] = { FROM_FIB,
				   NFTA_FIB_F_SADDR | NFTA_FIB_F_MARK | NFTA_FIB_F_PRESENT,
				   NFT_FIB_RESULT_OIF },
	[FIELD_ROUTE_BACK_NAME] = { FROM_FIB, NFTA_FIB_F_SADDR | NFTA_FIB_F_MARK,
				    NFT_FIB_RESULT_OIFNAME },
	[FIELD_SOURCE_TYPE] = { FROM_FIB, NFTA_FIB_F_SADDR, NFT_FIB_RESULT_ADDRTYPE },
	[FIELD_DESTINATION_TYPE] = { FROM_FIB, NFTA_FIB_F_DADDR, NFT_FIB_RESULT_ADDRTYPE },
	[FIELD_UID] = { FROM_META, NFT_META_SKUID, 0 },
	[FIELD_OIF] = { FROM_META, NFT_META_OIF, 0 },
	[FIELD_ETHER_DADDR] = { FROM_PAYLOAD, NFT_PAYLOAD_LL_HEADER, 0 },
	[FIELD_CT_DIRECTION] = { FROM_CT, NFT_CT_DIRECTION, 0 },
	[FIELD_CT_IP_DADDR] = { FROM_CT_ORIGINAL, NFT_CT_DST_IP, 0 },
	[FIELD_CT_IP6_DADDR] = { FROM_CT_ORIGINAL, NFT_CT_DST_IP6, 0 },
	[FIELD_CT_DPORT] = { FROM_CT_ORIGINAL, NFT_CT_PROTO_DST, 0 },
	[FIELD_CT_REPLY_IP6_DADDR] = { FROM_CT_REPLY, NFT_CT_DST_IP6, 0 },
	[FIELD_LEARN_TAG] = { FROM_PAYLOAD, NFT_PAYLOAD_TRANSPORT_HEADER, LEARN_AT(tag) },
	[FIELD_LEARN_IP] = { FROM_PAYLOAD, NFT_PAYLOAD_TRANSPORT_HEADER, LEARN_AT(address) },
	[FIELD_LEARN_IP6] = { FROM_PAYLOAD, NFT_PAYLOAD_TRANSPORT_HEADER, LEARN_AT(address) },
	[FIELD_IPSEC_IN] = { FROM_META, NFT_META_SECPATH, 0 },
	[FIELD_IPSEC_OUT] = { FROM_RT, ROUTE_HAS_IPSEC, 0 },
};

static struct nftnl_expr *add(struct nftnl_rule *out, const char *name)
{
	struct nftnl_expr *e = must(nftnl_expr_alloc(name));

	nftnl_rule_add_expr(out, e);
	return e;
}

static void add_load_into(struct nftnl_rule *out, enum field field, uint32_t reg)
{
	const struct load *load = &loads[field];
	struct nftnl_expr *e;

	switch (load->loader) {
	case FROM_META:
		e = add(out, "meta");
		nftnl_expr_set_u32(e, NFTNL_EXPR_META_KEY, load->key);
		nftnl_expr_set_u32(e, NFTNL_EXPR_META_DREG, reg);
		break;
	case FROM_CT:
	case FROM_CT_ORIGINAL:
	case FROM_CT_REPLY:
		e = add(out, "ct");
		nftnl_expr_set_u32(e, NFTNL_EXPR_CT_KEY, load->key);
		nftnl_expr_set_u32(e, NFTNL_EXPR_CT_DREG, reg);
		if (load->loader != FROM_CT)
			nftnl_expr_set_u8(e, NFTNL_EXPR_CT_DIR,
					  load->loader == FROM_CT_REPLY ? IP_CT_DIR_REPLY :
									  IP_CT_DIR_ORIGINAL);
		break;
	case FROM_RT:
		e = add(out, "rt");
		nftnl_expr_set_u32(e, NFTNL_EXPR_RT_KEY, load->key);
		nftnl_expr_set_u32(e, NFTNL_EXPR_RT_DREG, reg);
		break;
	case FROM_PAYLOAD:
		e = add(out, "payload");
		nftnl_expr_set_u32(e, NFTNL_EXPR_PAYLOAD_BASE, load->key);
		nftnl_expr_set_u32(e, NFTNL_EXPR_PAYLOAD_OFFSET, load->offset);
		nftnl_expr_set_u32(e, NFTNL_EXPR_PAYLOAD_LEN, field_sizes[field]);
		nftnl_expr_set_u32(e, NFTNL_EXPR_PAYLOAD_DREG, reg);
		break;
	case FROM_FIB:
		e = add(out, "fib");
		nftnl_expr_set_u32(e, NFTNL_EXPR_FIB_FLAGS, load->key);
		nftnl_expr_set_u32(e, NFTNL_EXPR_FIB_RESULT, load->offset);
		nftnl_expr_set_u32(e, NFTNL_EXPR_FIB_DREG, reg);
		break;
	}
}

static void add_load(struct nftnl_rule *out, enum field field)
{
	add_load_into(out, field, NFT_REG_1);
}

static void add_equal(struct nftnl_rule *out, const struct step *step)
{
	struct nftnl_expr *e = add(out, "cmp");

	nftnl_expr_set_u32(e, NFTNL_EXPR_CMP_SREG, NFT_REG_1);
	nftnl_expr_set_u32(e, NFTNL_EXPR_CMP_OP, step->negated ? NFT_CMP_NEQ : NFT_CMP_EQ);
	nftnl_expr_set(e, NFTNL_EXPR_CMP_DATA, step->value, step->length);
}

static void add_bitwise(struct nftnl_rule *out, const struct step *step, const uint8_t *flipped)
{
	struct nftnl_expr *e = add(out, "bitwise");

	nftnl_expr_set_u32(e, NFTNL_EXPR_BITWISE_SREG, NFT_REG_1);
	nftnl_expr_set_u32(e, NFTNL_EXPR_BITWISE_DREG, NFT_REG_1);
	nftnl_expr_set_u32(e, NFTNL_EXPR_BITWISE_LEN, step->length);
	nftnl_expr_set(e, NFTNL_EXPR_BITWISE_MASK, step->mask, step->length);
	nftnl_expr_set(e, NFTNL_EXPR_BITWISE_XOR, flipped, step->length);
}

static void add_masked(struct nftnl_rule *out, const struct step *step)
{
	add_bitwise(out, step, zeroes);
	add_equal(out, step);
}

static void add_range(struct nftnl_rule *out, const struct step *step)
{
	struct nftnl_expr *e = add(out, "range");

	nftnl_expr_set_u32(e, NFTNL_EXPR_RANGE_SREG, NFT_REG_1);
	nftnl_expr_set_u32(e, NFTNL_EXPR_RANGE_OP, step->negated ? NFT_RANGE_NEQ : NFT_RANGE_EQ);
	nftnl_expr_set(e, NFTNL_EXPR_RANGE_FROM_DATA, step->value, step->length);
	nftnl_expr_set(e, NFTNL_EXPR_RANGE_TO_DATA, step->last, step->length);
}

static void add_lookup(struct nftnl_rule *out, const struct step *step)
{
	int length = step->set->prefix_length;
	struct nftnl_expr *e;

	if (length && length < 8 * step->length) {
		struct step masking = { .length = step->length };

		for (int bit = 0; bit < length; bit++)
			masking.mask[bit / 8] |= 0x80 >> bit % 8;
		add_bitwise(out, &masking, zeroes);
	}
	e = add(out, "lookup");
	nftnl_expr_set_u32(e, NFTNL_EXPR_LOOKUP_SREG, NFT_REG_1);
	nftnl_expr_set_str(e, NFTNL_EXPR_LOOKUP_SET, step->set->name);
	if (step->kind == STEP_DISPATCH)
		nftnl_expr_set_u32(e, NFTNL_EXPR_LOOKUP_DREG, NFT_REG_VERDICT);
	if (step->negated)
		nftnl_expr_set_u32(e, NFTNL_EXPR_LOOKUP_FLAGS, NFT_LOOKUP_F_INV);
}

static void add_reference(struct nftnl_rule *out, const struct step *step)
{
	struct nftnl_expr *e = add(out, "objref");

	nftnl_expr_set_u32(e, NFTNL_EXPR_OBJREF_IMM_TYPE,
			   step->kind == STEP_HELP ? NFT_OBJECT_CT_HELPER : NFT_OBJECT_COUNTER);
	nftnl_expr_set_str(e, NFTNL_EXPR_OBJREF_IMM_NAME, step->name);
}

/* Each element of the set gets a copy of @own, unless that is NULL. */
static void add_dynamic(struct nftnl_rule *out, const struct step *step, uint32_t operation,
			struct nftnl_expr *own)
{
	struct nftnl_expr *e = add(out, "dynset");

	nftnl_expr_set_u32(e, NFTNL_EXPR_DYNSET_SREG_KEY, NFT_REG_1);
	nftnl_expr_set_u32(e, NFTNL_EXPR_DYNSET_OP, operation);
	nftnl_expr_set_str(e, NFTNL_EXPR_DYNSET_SET_NAME, step->set->name);
	if (step->set->timeout)
		nftnl_expr_set_u64(e, NFTNL_EXPR_DYNSET_TIMEOUT, step->set->timeout * 1000ULL);
	if (own)
		nftnl_expr_set(e, NFTNL_EXPR_DYNSET_EXPR, own, 0);
}

static void add_learn(struct nftnl_rule *out, const struct step *step)
{
	add_dynamic(out, step, NFT_DYNSET_OP_UPDATE, NULL);
}

/* The source is loaded already. Each further part of the key starts a 32-bit register. */
static void add_rest_of_attempt(struct nftnl_rule *out, const struct set *set)
{
	uint32_t words = field_sizes[set->key] / NFT_REG32_SIZE;

	add_load_into(out, set->key == FIELD_IP_SADDR ? FIELD_IP_DADDR : FIELD_IP6_DADDR,
		      NFT_REG32_00 + words);
	add_load_into(out, FIELD_L4PROTO, NFT_REG32_00 + 2 * words);
	if (set->flags & SET_WITH_PORT)
		add_load_into(out, FIELD_DPORT, NFT_REG32_00 + 2 * words + 1);
}

static void add_count_by(struct nftnl_rule *out, const struct step *step)
{
	if (step->set->flags & SET_ATTEMPTS)
		add_rest_of_attempt(out, step->set);
	add_dynamic(out, step, NFT_DYNSET_OP_UPDATE, must(nftnl_expr_alloc("counter")));
}

static void add_over_limit(struct nftnl_rule *out, const struct step *step)
{
	struct nftnl_expr *limit = must(nftnl_expr_alloc("connlimit"));

	nftnl_expr_set(limit, NFTNL_EXPR_CONNLIMIT_COUNT, step->value, sizeof(uint32_t));
	nftnl_expr_set_u32(limit, NFTNL_EXPR_CONNLIMIT_FLAGS, NFT_CONNLIMIT_F_INV);
	add_dynamic(out, step, NFT_DYNSET_OP_ADD, limit);
}

static void add_notrack(struct nftnl_rule *out, const struct step *step)
{
	add(out, "notrack");
}

static void add_queue(struct nftnl_rule *out, const struct step *step)
{
	struct nftnl_expr *e = add(out, step->value[0] ? "target" : "queue");
	struct xt_NFQ_info_v3 *info;

	if (!step->value[0]) {
		nftnl_expr_set_u16(e, NFTNL_EXPR_QUEUE_NUM, DNS_QUEUE);
		nftnl_expr_set_u16(e, NFTNL_EXPR_QUEUE_FLAGS, NFT_QUEUE_FLAG_BYPASS);
		return;
	}
	info = xzalloc(sizeof(*info));
	*info = (struct xt_NFQ_info_v3){ DNS_QUEUE, 1, NFQ_FLAG_BYPASS };
	nftnl_expr_set_str(e, NFTNL_EXPR_TG_NAME, "NFQUEUE");
	nftnl_expr_set_u32(e, NFTNL_EXPR_TG_REV, 3);
	nftnl_expr_set(e, NFTNL_EXPR_TG_INFO, info, sizeof(*info));
}

static void add_rate(struct nftnl_rule *out, const struct step *step)
{
	struct nftnl_expr *e = add(out, "limit");

	nftnl_expr_set_u64(e, NFTNL_EXPR_LIMIT_RATE, step->rate.count);
	nftnl_expr_set_u64(e, NFTNL_EXPR_LIMIT_UNIT, step->rate.seconds);
	nftnl_expr_set_u32(e, NFTNL_EXPR_LIMIT_BURST, step->rate.burst);
	nftnl_expr_set_u32(e, NFTNL_EXPR_LIMIT_TYPE, NFT_LIMIT_PKTS);
}

static void add_log(struct nftnl_rule *out, const struct step *step)
{
	const struct rich_log *log = &step->log;
	struct nftnl_expr *e = add(out, "log");

	if (log->prefix[0])
		nftnl_expr_set_str(e, NFTNL_EXPR_LOG_PREFIX, log->prefix);
	if (log->flags)
		nftnl_expr_set_u32(e, NFTNL_EXPR_LOG_FLAGS, log->flags);
	if (log->kind == RICH_NFLOG) {
		nftnl_expr_set_u16(e, NFTNL_EXPR_LOG_GROUP, log->group);
		nftnl_expr_set_u16(e, NFTNL_EXPR_LOG_QTHRESHOLD, log->queue_size);
	} else {
		nftnl_expr_set_u32(e, NFTNL_EXPR_LOG_LEVEL,
				   log->kind == RICH_AUDIT ? NFT_LOGLEVEL_AUDIT : log->level);
	}
}

/* Returns the register. */
static uint32_t add_constant(struct nftnl_rule *out, uint32_t reg, const void *data, size_t size)
{
	struct nftnl_expr *e = add(out, "immediate");

	nftnl_expr_set_u32(e, NFTNL_EXPR_IMM_DREG, reg);
	nftnl_expr_set(e, NFTNL_EXPR_IMM_DATA, data, size);
	return reg;
}

static uint32_t add_u16(struct nftnl_rule *out, uint32_t reg, uint16_t value)
{
	return add_constant(out, reg, &(uint16_t){ htons(value) }, sizeof(value));
}

static void add_assign(struct nftnl_rule *out, const struct step *step)
{
	bool ct = loads[step->field].loader == FROM_CT;
	struct nftnl_expr *e;

	if (memcmp(step->mask, zeroes, step->length) != 0) {
		add_load(out, step->field);
		add_bitwise(out, step, step->value);
	} else {
		add_constant(out, NFT_REG_1, step->value, step->length);
	}
	e = add(out, ct ? "ct" : "meta");
	nftnl_expr_set_u32(e, ct ? NFTNL_EXPR_CT_KEY : NFTNL_EXPR_META_KEY, loads[step->field].key);
	nftnl_expr_set_u32(e, ct ? NFTNL_EXPR_CT_SREG : NFTNL_EXPR_META_SREG, NFT_REG_1);
}

static struct nftnl_expr *add_priority(struct nftnl_rule *out)
{
	struct nftnl_expr *e = add(out, "meta");

	nftnl_expr_set_u32(e, NFTNL_EXPR_META_KEY, NFT_META_PRIORITY);
	return e;
}

static void add_take_turn(struct nftnl_rule *out, const struct step *step)
{
	struct nftnl_expr *e = add(out, "numgen");

	nftnl_expr_set_u32(e, NFTNL_EXPR_NG_TYPE, NFT_NG_INCREMENTAL);
	nftnl_expr_set_u32(e, NFTNL_EXPR_NG_OFFSET, step->turns.first);
	nftnl_expr_set_u32(e, NFTNL_EXPR_NG_MODULUS, step->turns.count);
	nftnl_expr_set_u32(e, NFTNL_EXPR_NG_DREG, NFT_REG_1);
	nftnl_expr_set_u32(add_priority(out), NFTNL_EXPR_META_SREG, NFT_REG_1);
}

static void add_remember(struct nftnl_rule *out, const struct step *step)
{
	struct nftnl_expr *e;

	nftnl_expr_set_u32(add_priority(out), NFTNL_EXPR_META_DREG, NFT_REG_2);
	e = add(out, "dynset");
	nftnl_expr_set_u32(e, NFTNL_EXPR_DYNSET_SREG_KEY, NFT_REG_1);
	nftnl_expr_set_u32(e, NFTNL_EXPR_DYNSET_SREG_DATA, NFT_REG_2);
	nftnl_expr_set_u32(e, NFTNL_EXPR_DYNSET_OP, NFT_DYNSET_OP_ADD);
	nftnl_expr_set_str(e, NFTNL_EXPR_DYNSET_SET_NAME, step->set->name);
}

static void add_recall(struct nftnl_rule *out, const struct step *step)
{
	struct nftnl_expr *e = add(out, "lookup");

	nftnl_expr_set_u32(e, NFTNL_EXPR_LOOKUP_SREG, NFT_REG_1);
	nftnl_expr_set_u32(e, NFTNL_EXPR_LOOKUP_DREG, NFT_REG_1);
	nftnl_expr_set_str(e, NFTNL_EXPR_LOOKUP_SET, step->set->name);
	nftnl_expr_set_u32(add_priority(out), NFTNL_EXPR_META_SREG, NFT_REG_1);
}

static void add_route_mss(struct nftnl_rule *out)
{
	struct nftnl_expr *e = add(out, "rt");

	nftnl_expr_set_u32(e, NFTNL_EXPR_RT_KEY, NFT_RT_TCPMSS);
	nftnl_expr_set_u32(e, NFTNL_EXPR_RT_DREG, NFT_REG_1);
	e = add(out, "byteorder");
	nftnl_expr_set_u32(e, NFTNL_EXPR_BYTEORDER_SREG, NFT_REG_1);
	nftnl_expr_set_u32(e, NFTNL_EXPR_BYTEORDER_DREG, NFT_REG_1);
	nftnl_expr_set_u32(e, NFTNL_EXPR_BYTEORDER_OP, NFT_BYTEORDER_HTON);
	nftnl_expr_set_u32(e, NFTNL_EXPR_BYTEORDER_LEN, sizeof(uint16_t));
	nftnl_expr_set_u32(e, NFTNL_EXPR_BYTEORDER_SIZE, sizeof(uint16_t));
}

static void add_clamp_mss(struct nftnl_rule *out, const struct step *step)
{
	struct nftnl_expr *e;

	if (step->mss)
		add_u16(out, NFT_REG_1, step->mss);
	else
		add_route_mss(out);
	e = add(out, "exthdr");
	nftnl_expr_set_u32(e, NFTNL_EXPR_EXTHDR_OP, NFT_EXTHDR_OP_TCPOPT);
	nftnl_expr_set_u8(e, NFTNL_EXPR_EXTHDR_TYPE, TCPOPT_MAXSEG);
	nftnl_expr_set_u32(e, NFTNL_EXPR_EXTHDR_OFFSET, 2);
	nftnl_expr_set_u32(e, NFTNL_EXPR_EXTHDR_LEN, sizeof(uint16_t));
	nftnl_expr_set_u32(e, NFTNL_EXPR_EXTHDR_SREG, NFT_REG_1);
}

/* Each kind of translation has its own numbers for these. */
struct nat_attributes {
	uint16_t first_port, last_port, flags;
};

static struct nftnl_expr *add_nat(struct nftnl_rule *out, const char *name,
				  const struct translation *to, struct nat_attributes attributes)
{
	bool has_range = to->ports.last != to->ports.first;
	/* A node keeps one address of a pool, as licence servers expect. */
	uint32_t flags =
		to->flags | (prefix_equal(&to->first, &to->last) ? 0 : NF_NAT_RANGE_PERSISTENT);
	struct nftnl_expr *e;

	if (to->ports.last)
		add_u16(out, NFT_REG_3, to->ports.first);
	if (has_range)
		add_u16(out, NFT_REG_4, to->ports.last);
	e = add(out, name);
	if (to->ports.last) {
		nftnl_expr_set_u32(e, attributes.first_port, NFT_REG_3);
		flags |= NF_NAT_RANGE_PROTO_SPECIFIED;
	}
	if (has_range)
		nftnl_expr_set_u32(e, attributes.last_port, NFT_REG_4);
	if (flags)
		nftnl_expr_set_u32(e, attributes.flags, flags);
	return e;
}

static void add_masquerade(struct nftnl_rule *out, const struct step *step)
{
	add_nat(out, "masq", &step->translation,
		(struct nat_attributes){ NFTNL_EXPR_MASQ_REG_PROTO_MIN,
					 NFTNL_EXPR_MASQ_REG_PROTO_MAX, NFTNL_EXPR_MASQ_FLAGS });
}

static void add_translate(struct nftnl_rule *out, const struct step *step)
{
	const struct translation *to = &step->translation;
	int family = to->first.family ? to->first.family : to->kept_family;
	bool has_range = !prefix_equal(&to->first, &to->last);
	struct nftnl_expr *e;

	if (!family) {
		add_nat(out, "redir", to,
			(struct nat_attributes){ NFTNL_EXPR_REDIR_REG_PROTO_MIN,
						 NFTNL_EXPR_REDIR_REG_PROTO_MAX,
						 NFTNL_EXPR_REDIR_FLAGS });
		return;
	}
	if (to->first.family)
		add_constant(out, NFT_REG_1, to->first.address, to->first.length / 8);
	if (has_range)
		add_constant(out, NFT_REG_2, to->last.address, to->last.length / 8);
	e = add_nat(out, "nat", to,
		    (struct nat_attributes){ NFTNL_EXPR_NAT_REG_PROTO_MIN,
					     NFTNL_EXPR_NAT_REG_PROTO_MAX, NFTNL_EXPR_NAT_FLAGS });
	nftnl_expr_set_u32(e, NFTNL_EXPR_NAT_TYPE,
			   to->side == SIDE_SOURCE ? NFT_NAT_SNAT : NFT_NAT_DNAT);
	nftnl_expr_set_u32(e, NFTNL_EXPR_NAT_FAMILY,
			   family == AF_INET ? NFPROTO_IPV4 : NFPROTO_IPV6);
	if (to->first.family)
		nftnl_expr_set_u32(e, NFTNL_EXPR_NAT_REG_ADDR_MIN, NFT_REG_1);
	if (has_range)
		nftnl_expr_set_u32(e, NFTNL_EXPR_NAT_REG_ADDR_MAX, NFT_REG_2);
}

static void add_reject(struct nftnl_rule *out, const struct step *step)
{
	const struct reject_type *reject = &step->reject;
	struct nftnl_expr *e = add(out, "reject");

	if (reject->code < 0) {
		nftnl_expr_set_u32(e, NFTNL_EXPR_REJECT_TYPE, NFT_REJECT_TCP_RST);
		return;
	}
	nftnl_expr_set_u32(e, NFTNL_EXPR_REJECT_TYPE,
			   reject->family ? NFT_REJECT_ICMP_UNREACH : NFT_REJECT_ICMPX_UNREACH);
	nftnl_expr_set_u8(e, NFTNL_EXPR_REJECT_CODE, reject->code);
}

int nft_verdict_code(enum verdict_code code)
{
	static const int codes[] = {
		[VERDICT_NONE] = NFT_CONTINUE, [VERDICT_ACCEPT] = NF_ACCEPT,
		[VERDICT_DROP] = NF_DROP,      [VERDICT_RETURN] = NFT_RETURN,
		[VERDICT_JUMP] = NFT_JUMP,     [VERDICT_GOTO] = NFT_GOTO,
	};

	return codes[code];
}

static void add_verdict(struct nftnl_rule *out, const struct step *step)
{
	struct nftnl_expr *e = add(out, "immediate");

	nftnl_expr_set_u32(e, NFTNL_EXPR_IMM_DREG, NFT_REG_VERDICT);
	nftnl_expr_set_u32(e, NFTNL_EXPR_IMM_VERDICT, nft_verdict_code(step->verdict.code));
	if (step->verdict.chain)
		nftnl_expr_set_str(e, NFTNL_EXPR_IMM_CHAIN, step->verdict.chain->name);
}

static const struct {
	void (*add)(struct nftnl_rule *out, const struct step *step);
	bool reads_field;
} translations[] = {
	[STEP_EQUAL] = { add_equal, true },
	[STEP_MASKED] = { add_masked, true },
	[STEP_RANGE] = { add_range, true },
	[STEP_IN_SET] = { add_lookup, true },
	[STEP_DISPATCH] = { add_lookup, true },
	[STEP_COUNT] = { add_reference, false },
	[STEP_HELP] = { add_reference, false },
	[STEP_NOTRACK] = { add_notrack, false },
	[STEP_RATE] = { add_rate, false },
	[STEP_LOG] = { add_log, false },
	[STEP_ASSIGN] = { add_assign, false },
	[STEP_TAKE_TURN] = { add_take_turn, false },
	[STEP_REMEMBER] = { add_remember, true },
	[STEP_RECALL] = { add_recall, true },
	[STEP_CLAMP_MSS] = { add_clamp_mss, false },
	[STEP_TRANSLATE] = { add_translate, false },
	[STEP_COUNT_BY] = { add_count_by, true },
	[STEP_LEARN] = { add_learn, true },
	[STEP_QUEUE] = { add_queue, false },
	[STEP_OVER_LIMIT] = { add_over_limit, true },
	[STEP_MASQUERADE] = { add_masquerade, false },
	[STEP_REJECT] = { add_reject, false },
	[STEP_VERDICT] = { add_verdict, false },
};

void nft_add_expressions(struct nftnl_rule *out, const struct rule *rule)
{
	for (size_t i = 0; i < rule->count; i++) {
		const struct step *step = &rule->steps[i];

		if (translations[step->kind].reads_field)
			add_load(out, step->field);
		translations[step->kind].add(out, step);
	}
}
