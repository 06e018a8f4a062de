// SPDX-License-Identifier: GPL-2.0
#include "foreign/registers.h"

#include <sys/param.h>

#include "netlink/nft_read.h"

#define TCP_OPTION_MSS 2
/* NFTA_BITWISE_SREG2, which older headers lack. */
#define BITWISE_SECOND_REGISTER 8

struct expression {
	struct rule_run *run;
	struct registers *registers;
	const struct nlattr **fields;
};

struct cell *register_at(struct registers *registers, const struct nlattr *number)
{
	uint32_t n = nft_number(number);
	size_t at = n <= NFT_REG_4 ? n * NFT_REG_SIZE :
				     NFT_REG_SIZE + (n - NFT_REG32_00) * NFT_REG32_SIZE;

	return &registers->cells[MIN(at, REGISTER_BYTES)];
}

static struct cell *cells_of(const struct expression *e, int field)
{
	return register_at(e->registers, e->fields[field]);
}

static size_t length_of(const struct expression *e, int field)
{
	return MIN(nft_number(e->fields[field]), NFT_DATA_VALUE_MAXLEN);
}

/* Copies a constant out, and returns its length. */
static size_t constant_of(const struct expression *e, int field,
			  uint8_t value[NFT_DATA_VALUE_MAXLEN])
{
	const struct nlattr *data = nft_value_of(e->fields[field]);
	size_t length = data ? MIN(mnl_attr_get_payload_len(data), NFT_DATA_VALUE_MAXLEN) : 0;

	memset(value, 0, NFT_DATA_VALUE_MAXLEN);
	if (length)
		memcpy(value, mnl_attr_get_payload(data), length);
	return length;
}

/* The kernel fills the rest of a load's last register with zeroes. */
static void pad(struct cell *cells, size_t length)
{
	cells_set(cells + length, &(uint32_t){ 0 }, -length % NFT_REG32_SIZE);
}

static void note_load(const struct expression *e, const struct cell *cells, size_t length,
		      const char *what)
{
	if (cells_vary(cells, length))
		e->registers->varying_load = what;
}

static void assign(const struct expression *e, const struct cell *source, bool repeatable,
		   const char *what)
{
	if (repeatable && !cells_vary(source, sizeof(uint32_t)))
		rule_act(e->run);
	else
		e->run->per_packet = what;
}

/* DSCP can be repeated. The ECN bits beside it must be the packet's own. */
static bool sets_only_dscp(const struct expression *e, const struct cell *source, size_t length)
{
	uint32_t offset = nft_number(e->fields[NFTA_PAYLOAD_OFFSET]);
	struct cell own[NFT_DATA_VALUE_MAXLEN];

	if (nft_number(e->fields[NFTA_PAYLOAD_BASE]) != NFT_PAYLOAD_NETWORK_HEADER ||
	    offset + length > (setting_is_ipv6(e->run->setting) ? 4 : 2))
		return false;
	load_payload(own, e->run->setting, NFT_PAYLOAD_NETWORK_HEADER, offset, length);
	for (size_t i = 0; i < length; i++)
		if (source[i].varying != own[i].varying)
			return false;
	return true;
}

static void read_payload(const struct expression *e)
{
	uint32_t base = nft_number(e->fields[NFTA_PAYLOAD_BASE]);
	size_t length = length_of(e, NFTA_PAYLOAD_LEN);
	struct cell *cells = cells_of(e, NFTA_PAYLOAD_DREG);

	if (!e->fields[NFTA_PAYLOAD_SREG]) {
		load_payload(cells, e->run->setting, base,
			     nft_number(e->fields[NFTA_PAYLOAD_OFFSET]), length);
		pad(cells, length);
		note_load(e, cells, length,
			  base == NFT_PAYLOAD_LL_HEADER ? "link-layer header" : "payload");
	} else if (sets_only_dscp(e, cells_of(e, NFTA_PAYLOAD_SREG), length)) {
		rule_act(e->run);
	} else {
		e->run->per_packet = "payload set";
	}
}

static void read_meta(const struct expression *e)
{
	uint32_t key = nft_number(e->fields[NFTA_META_KEY]);
	struct cell *cells = cells_of(e, NFTA_META_DREG);

	if (e->fields[NFTA_META_SREG]) {
		assign(e, cells_of(e, NFTA_META_SREG),
		       key == NFT_META_MARK || key == NFT_META_PRIORITY, "meta set");
		return;
	}
	load_meta(cells, e->run->setting, key);
	note_load(e, cells, 1, key == NFT_META_LEN ? "length" : "meta");
}

static void read_ct(const struct expression *e)
{
	uint32_t key = nft_number(e->fields[NFTA_CT_KEY]);
	struct cell *cells = cells_of(e, NFTA_CT_DREG);

	if (e->fields[NFTA_CT_SREG]) {
		assign(e, cells_of(e, NFTA_CT_SREG), key != NFT_CT_SECMARK, "ct set");
		return;
	}
	load_ct(cells, e->run->setting, key);
	note_load(e, cells, 1, "ct");
}

/* A fast packet has no IP option or extension header, and only a SYN has an MSS. */
static void read_exthdr(const struct expression *e)
{
	uint32_t kind = nft_number(e->fields[NFTA_EXTHDR_OP]);
	bool absent = kind == NFT_EXTHDR_OP_IPV6 ||
		      (kind == NFT_EXTHDR_OP_TCPOPT &&
		       netlink_number(e->fields[NFTA_EXTHDR_TYPE]) == TCP_OPTION_MSS);
	struct cell *cells = cells_of(e, NFTA_EXTHDR_DREG);

	if (!e->fields[NFTA_EXTHDR_DREG] && absent) {
		e->run->acts = true;
	} else if (!e->fields[NFTA_EXTHDR_DREG]) {
		e->run->per_packet = "TCP option";
	} else if (!absent) {
		cells_forget(cells, length_of(e, NFTA_EXTHDR_LEN), true);
		note_load(e, cells, 1, "header option");
	} else if (nft_number(e->fields[NFTA_EXTHDR_FLAGS]) & NFT_EXTHDR_F_PRESENT) {
		cells_set(cells, &(uint32_t){ 0 }, sizeof(uint32_t));
	} else {
		rule_match(e->run, MATCH_NEVER, NULL, NULL);
	}
}

/* fib and rt, whose answers change only with the routes. Both have their register first. */
static void read_route(const struct expression *e)
{
	struct cell *cells = cells_of(e, NFTA_FIB_DREG);

	cells_forget(cells, sizeof(uint32_t), false);
	cells_blur(cells + sizeof(uint32_t), LOAD_MAX - sizeof(uint32_t));
}

static void read_hash(const struct expression *e)
{
	bool varies = cells_vary(cells_of(e, NFTA_HASH_SREG), length_of(e, NFTA_HASH_LEN));

	cells_forget(cells_of(e, NFTA_HASH_DREG), sizeof(uint32_t), varies);
}

/* Where each bit goes is not worked out. */
static void scramble(const struct expression *e, int from, int to, size_t length)
{
	cells_forget(cells_of(e, to), length, cells_vary(cells_of(e, from), length));
}

static void read_byteorder(const struct expression *e)
{
	scramble(e, NFTA_BYTEORDER_SREG, NFTA_BYTEORDER_DREG, length_of(e, NFTA_BYTEORDER_LEN));
}

static void read_bitwise(const struct expression *e)
{
	uint8_t mask[NFT_DATA_VALUE_MAXLEN], flip[NFT_DATA_VALUE_MAXLEN];
	const struct cell *from = cells_of(e, NFTA_BITWISE_SREG);
	struct cell *to = cells_of(e, NFTA_BITWISE_DREG);
	size_t length = length_of(e, NFTA_BITWISE_LEN);

	if (e->fields[BITWISE_SECOND_REGISTER]) {
		bool varies = cells_vary(from, length) ||
			      cells_vary(cells_of(e, BITWISE_SECOND_REGISTER), length);

		cells_forget(to, length, varies);
		return;
	}
	if (!constant_of(e, NFTA_BITWISE_MASK, mask)) {
		scramble(e, NFTA_BITWISE_SREG, NFTA_BITWISE_DREG, length);
		return;
	}
	constant_of(e, NFTA_BITWISE_XOR, flip);
	for (size_t i = 0; i < length; i++) {
		struct cell cell = from[i];

		cell.known |= (uint8_t)~mask[i];
		cell.value = ((cell.value & mask[i]) ^ flip[i]) & cell.known;
		cell.varying &= mask[i];
		cell.kept &= mask[i];
		cell.field = flip[i] ? OF_NOTHING : cell.field;
		to[i] = cell;
	}
}

static void compare(const struct expression *e, int source, const uint8_t *first,
		    const uint8_t *last, size_t length, bool inverted)
{
	rule_match_range(e->run, cells_of(e, source), first, last, length, inverted,
			 e->registers->varying_load);
}

static void read_cmp(const struct expression *e)
{
	uint8_t value[NFT_DATA_VALUE_MAXLEN], least[NFT_DATA_VALUE_MAXLEN] = { 0 },
					      most[NFT_DATA_VALUE_MAXLEN];
	size_t length = constant_of(e, NFTA_CMP_DATA, value);
	uint32_t op = nft_number(e->fields[NFTA_CMP_OP]);

	memset(most, 0xff, sizeof(most));
	if (op == NFT_CMP_EQ || op == NFT_CMP_NEQ)
		compare(e, NFTA_CMP_SREG, value, value, length, op == NFT_CMP_NEQ);
	else if (op == NFT_CMP_LTE || op == NFT_CMP_GT)
		compare(e, NFTA_CMP_SREG, least, value, length, op == NFT_CMP_GT);
	else
		compare(e, NFTA_CMP_SREG, value, most, length, op == NFT_CMP_LT);
}

static void read_range(const struct expression *e)
{
	uint8_t first[NFT_DATA_VALUE_MAXLEN], last[NFT_DATA_VALUE_MAXLEN];

	constant_of(e, NFTA_RANGE_FROM_DATA, first);
	compare(e, NFTA_RANGE_SREG, first, last, constant_of(e, NFTA_RANGE_TO_DATA, last),
		nft_number(e->fields[NFTA_RANGE_OP]) == NFT_RANGE_NEQ);
}

static void read_immediate(const struct expression *e)
{
	uint8_t value[NFT_DATA_VALUE_MAXLEN];
	size_t length = constant_of(e, NFTA_IMMEDIATE_DATA, value);

	cells_set(cells_of(e, NFTA_IMMEDIATE_DREG), value, MNL_ALIGN(length));
}

bool read_data_expression(struct rule_run *run, struct registers *registers, const char *name,
			  expression_fields fields)
{
	static const struct {
		const char *name;
		void (*read)(const struct expression *e);
	} readers[] = {
		{ "bitwise", read_bitwise }, { "byteorder", read_byteorder }, { "cmp", read_cmp },
		{ "ct", read_ct },	     { "exthdr", read_exthdr },	      { "fib", read_route },
		{ "hash", read_hash },	     { "immediate", read_immediate }, { "meta", read_meta },
		{ "payload", read_payload }, { "range", read_range },	      { "rt", read_route },
	};

	for (size_t i = 0; i < ARRAY_SIZE(readers); i++) {
		if (streq(name, readers[i].name)) {
			readers[i].read(&(struct expression){ run, registers, fields });
			return true;
		}
	}
	return false;
}
