// SPDX-License-Identifier: GPL-2.0
/* Runs a packet through the chain. Only its interfaces and its conntrack state are known. */
#include "netlink/nft_exception.h"

#include <net/if.h>
#include <sys/param.h>
#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/netfilter/nf_tables_compat.h>
#include <linux/netfilter/xt_conntrack.h>
#include <linux/netfilter/xt_state.h>

#include "base/dict.h"
#include "base/text.h"

#define FIELDS_MAX 8

struct walk {
	struct netlink *netlink;
	const struct nft_chain_name *base;
	struct dict chains; /* struct nft_rules, by name */

	const char *inside, *in, *out;
	uint32_t state;
	struct dict entered; /* so that no chain is walked twice */
};

/* What the matches on the way to a verdict come to. */
struct conditions {
	bool fail;
	bool in_doubt; /* one is about something that is not known */
	bool name_inside;
};

struct run {
	struct conditions so_far;
	uint8_t value[IFNAMSIZ]; /* the last that was loaded */
	size_t length; /* 0 if that is not known */
	bool is_inside;
	int32_t verdict;
	char *target;
};

static void load_number(struct run *run, uint32_t number)
{
	run->length = sizeof(number);
	memcpy(run->value, &number, sizeof(number));
}

static void load_interface(struct run *run, const struct walk *w, uint32_t key)
{
	const char *name = key == NFT_META_IIF || key == NFT_META_IIFNAME ? w->in :
			   key == NFT_META_OIF || key == NFT_META_OIFNAME ? w->out :
									    NULL;

	run->length = name ? sizeof(run->value) : 0;
	run->is_inside = name == w->inside;
	if (name && (key == NFT_META_IIF || key == NFT_META_OIF))
		load_number(run, if_nametoindex(name));
	else if (name)
		memcpy(memset(run->value, 0, IFNAMSIZ), name, strnlen(name, IFNAMSIZ - 1));
}

/* NULL unless the loaded value is known, and is as long. */
static const uint8_t *operand(const struct run *run, const struct nlattr *data, size_t *length)
{
	const struct nlattr *value = nft_value_of(data);

	*length = value ? mnl_attr_get_payload_len(value) : 0;
	return *length && *length <= run->length ? mnl_attr_get_payload(value) : NULL;
}

static void mask(struct run *run, const struct nlattr **fields)
{
	size_t length, other;
	const uint8_t *kept = operand(run, fields[NFTA_BITWISE_MASK], &length);
	const uint8_t *flipped = operand(run, fields[NFTA_BITWISE_XOR], &other);

	run->length = kept && flipped && length == other ? length : 0;
	for (size_t i = 0; i < run->length; i++)
		run->value[i] = (run->value[i] & kept[i]) ^ flipped[i];
}

static void match(struct run *run, bool found, bool inverted)
{
	run->so_far.fail |= found == inverted;
	run->so_far.name_inside |= found && run->is_inside;
}

static void compare(struct run *run, const struct nlattr **fields)
{
	uint32_t operation = nft_number(fields[NFTA_CMP_OP]);
	size_t length;
	const uint8_t *wanted = operand(run, fields[NFTA_CMP_DATA], &length);

	if (wanted && (operation == NFT_CMP_EQ || operation == NFT_CMP_NEQ))
		match(run, !memcmp(run->value, wanted, length), operation == NFT_CMP_NEQ);
	else
		run->so_far.in_doubt = true;
}

static void decide(struct run *run, int32_t verdict, const char *target)
{
	run->verdict = verdict;
	free(run->target);
	run->target = target && *target ? xstrdup(target) : NULL;
}

static void look_up(struct run *run, const struct walk *w, const struct nlattr **fields)
{
	const struct nft_element *found = NULL;
	struct nft_set set = { 0 };

	if (!run->length ||
	    nft_read_set(w->netlink, w->base, netlink_string(fields[NFTA_LOOKUP_SET]), &set) ||
	    !set.is_plain || set.key_length != run->length || (set.flags & NFT_SET_INTERVAL)) {
		run->so_far.in_doubt = true;
	} else {
		for (size_t i = 0; i < set.count; i++)
			if (!memcmp(set.elements[i].key, run->value, run->length))
				found = &set.elements[i];
		match(run, found, nft_number(fields[NFTA_LOOKUP_FLAGS]) & NFT_LOOKUP_F_INV);
		if (found)
			decide(run, found->verdict, found->chain);
	}
	run->length = 0;
	nft_set_clear(&set);
}

/* iptables and nftables give a state the same bit. */
static void match_as_iptables(struct run *run, const struct walk *w, const struct nlattr **fields)
{
	const char *name = netlink_string(fields[NFTA_MATCH_NAME]);
	const struct nlattr *given = fields[NFTA_MATCH_INFO];
	union {
		struct xt_conntrack_mtinfo2 conntrack; /* with which revision 3 begins */
		struct xt_state_info state;
	} info;

	memset(&info, 0, sizeof(info));
	if (given)
		memcpy(&info, mnl_attr_get_payload(given),
		       MIN(mnl_attr_get_payload_len(given), sizeof(info)));
	run->is_inside = false;
	if (streq(name, "state"))
		match(run, info.state.statemask & w->state, false);
	else if (streq(name, "conntrack") && nft_number(fields[NFTA_MATCH_REV]) >= 2 &&
		 (info.conntrack.match_flags & ~XT_CONNTRACK_STATE_ALIAS) == XT_CONNTRACK_STATE)
		match(run, info.conntrack.state_mask & w->state,
		      info.conntrack.invert_flags & XT_CONNTRACK_STATE);
	else if (!streq(name, "comment"))
		run->so_far.in_doubt = true;
}

static void run_expression(struct run *run, const struct walk *w, const struct nlattr *nest)
{
	const struct nlattr *expression[NFTA_EXPR_MAX + 1] = { 0 }, *fields[FIELDS_MAX + 1] = { 0 };
	struct nft_verdict verdict;
	const char *name;

	netlink_parse_nest(nest, expression, NFTA_EXPR_MAX);
	netlink_parse_nest(expression[NFTA_EXPR_DATA], fields, FIELDS_MAX);
	name = netlink_string(expression[NFTA_EXPR_NAME]);
	if (streq(name, "meta")) {
		load_interface(run, w, nft_number(fields[NFTA_META_KEY]));
	} else if (streq(name, "ct") && nft_number(fields[NFTA_CT_KEY]) == NFT_CT_STATE) {
		load_number(run, w->state);
		run->is_inside = false;
	} else if (streq(name, "bitwise")) {
		mask(run, fields);
	} else if (streq(name, "cmp")) {
		compare(run, fields);
	} else if (streq(name, "lookup")) {
		look_up(run, w, fields);
	} else if (streq(name, "match")) {
		match_as_iptables(run, w, fields);
	} else if (streq(name, "immediate") &&
		   nft_verdict_of(fields[NFTA_IMMEDIATE_DATA], &verdict)) {
		decide(run, verdict.code, verdict.chain);
	} else if (streq(name, "reject") ||
		   (streq(name, "target") &&
		    streq(netlink_string(fields[NFTA_TARGET_NAME]), "REJECT"))) {
		decide(run, NF_DROP, NULL);
	} else if (!lists_word(" counter log ", name)) {
		run->length = 0;
		run->so_far.in_doubt = true;
	}
}

static const struct nft_rules *rules_of(struct walk *w, const char *chain)
{
	const struct nft_chain_name name = { w->base->family, w->base->table, chain };
	struct nft_rules *rules = dict_get(&w->chains, chain);

	if (!rules) {
		rules = xzalloc(sizeof(*rules));
		nft_read_rules(w->netlink, &name, rules);
		dict_add_copy(&w->chains, chain, rules);
	}
	return rules;
}

/* Returns NF_ACCEPT, NF_DROP or NFT_RETURN. */
static int32_t walk_chain(struct walk *w, const char *chain, struct conditions above)
{
	const struct nft_rules *rules = rules_of(w, chain);

	if (dict_get(&w->entered, chain))
		return NFT_RETURN;
	dict_add_copy(&w->entered, chain, w);
	for (size_t i = 0; i < rules->count; i++) {
		struct run run = { .verdict = NFT_CONTINUE };
		struct conditions all = above;
		const struct nlattr *nest;
		int32_t verdict;

		mnl_attr_for_each_nested(nest, rules->list[i].expressions)
			if (!run.so_far.fail)
				run_expression(&run, w, nest);
		all.in_doubt |= run.so_far.in_doubt;
		all.name_inside |= run.so_far.name_inside;
		verdict = run.verdict;
		if (run.target)
			verdict = walk_chain(w, run.target, all);
		else if (verdict == NF_ACCEPT && all.in_doubt && !all.name_inside)
			verdict = NFT_CONTINUE;
		free(run.target);
		if (verdict == NFT_CONTINUE || (verdict == NFT_RETURN && run.verdict == NFT_JUMP))
			continue;
		if (verdict == NF_ACCEPT || !run.so_far.in_doubt)
			return verdict;
	}
	return NFT_RETURN;
}

static bool accepts(struct walk *w, const char *in, const char *out, enum ip_conntrack_info state)
{
	bool accepted;

	w->in = in;
	w->out = out;
	w->state = NF_CT_STATE_BIT(state);
	accepted = walk_chain(w, w->base->chain, (struct conditions){ 0 }) == NF_ACCEPT;
	dict_free_keys(&w->entered);
	return accepted;
}

bool nft_chain_excepts(struct netlink *netlink, const struct nft_chain_name *chain,
		       const struct crossing *crossings, size_t count)
{
	struct walk w = { .netlink = netlink, .base = chain };
	struct nft_rules *rules;
	bool excepts = count;

	for (size_t i = 0; excepts && i < count; i++) {
		const char *uplink = crossings[i].uplink;

		w.inside = crossings[i].inside;
		excepts = accepts(&w, w.inside, uplink, IP_CT_NEW) &&
			  accepts(&w, uplink, w.inside, IP_CT_ESTABLISHED) &&
			  accepts(&w, w.inside, uplink, IP_CT_ESTABLISHED);
	}
	dict_for_each(rules, &w.chains) {
		nft_rules_clear(rules);
		free(rules);
	}
	dict_free_keys(&w.chains);
	return excepts;
}
