// SPDX-License-Identifier: GPL-2.0
#include "netlink/nft_read.h"

#include <endian.h>
#include <sys/param.h>
#include <libnftnl/common.h>
#include <linux/netfilter/nfnetlink.h>

#include "base/dict.h"
#include "base/util.h"
#include "ruleset/names.h"

/* Older headers lack these. */
#define ELEMENT_KEY_END 10
#define ELEMENT_EXPRESSIONS 11
#define ELEMENT_IS_CATCH_ALL 2

struct chain_reader {
	struct dict awake; /* the other programs' tables that are, by table_key() */
	struct nft_base_chains *chains;
};

uint32_t nft_number(const struct nlattr *attribute)
{
	return ntohl(netlink_number(attribute));
}

const struct nlattr *nft_value_of(const struct nlattr *data)
{
	const struct nlattr *parts[NFTA_DATA_MAX + 1] = { 0 };

	netlink_parse_nest(data, parts, NFTA_DATA_MAX);
	return parts[NFTA_DATA_VALUE];
}

bool nft_verdict_of(const struct nlattr *data, struct nft_verdict *verdict)
{
	const struct nlattr *parts[NFTA_DATA_MAX + 1] = { 0 },
						   *fields[NFTA_VERDICT_MAX + 1] = { 0 };

	netlink_parse_nest(data, parts, NFTA_DATA_MAX);
	netlink_parse_nest(parts[NFTA_DATA_VERDICT], fields, NFTA_VERDICT_MAX);
	*verdict = (struct nft_verdict){ (int32_t)nft_number(fields[NFTA_VERDICT_CODE]),
					 netlink_string(fields[NFTA_VERDICT_CHAIN]) };
	return fields[NFTA_VERDICT_CODE];
}

/* Attribute 1 names the table in every kind of message, and attribute 2 what is asked about. */
static int ask(struct netlink *netlink, uint16_t type, uint16_t flags,
	       const struct nft_chain_name *where, const char *name, netlink_receive_fn *receive,
	       void *context)
{
	struct netlink_request request = { 0 };
	struct nlmsghdr *message = nftnl_nlmsg_build_hdr(
		request.bytes, type, where ? where->family : NFPROTO_UNSPEC, flags, 0);

	if (where)
		mnl_attr_put_strz(message, NFTA_RULE_TABLE, where->table);
	if (name)
		mnl_attr_put_strz(message, NFTA_RULE_CHAIN, name);
	return netlink_ask(netlink, message, receive, context);
}

static uint8_t family_of(const struct nlmsghdr *message)
{
	return ((const struct nfgenmsg *)mnl_nlmsg_get_payload(message))->nfgen_family;
}

#define TABLE_KEY_MAX (NFT_NAME_MAXLEN + 8)

static const char *table_key(char key[TABLE_KEY_MAX], uint8_t family, const char *name)
{
	snprintf(key, TABLE_KEY_MAX, "%u %s", family, name);
	return key;
}

static void read_table(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *table[NFTA_TABLE_MAX + 1] = { 0 };
	struct chain_reader *reader = context;
	char key[TABLE_KEY_MAX];
	const char *name;

	netlink_parse(message, sizeof(struct nfgenmsg), table, NFTA_TABLE_MAX);
	name = netlink_string(table[NFTA_TABLE_NAME]);
	if (!(nft_number(table[NFTA_TABLE_FLAGS]) & NFT_TABLE_F_DORMANT) &&
	    (family_of(message) != NFPROTO_INET || !streq(name, NFT_TABLE)) &&
	    !dict_get(&reader->awake, table_key(key, family_of(message), name)))
		dict_add_copy(&reader->awake, key, reader);
}

static void read_chain(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *chain[NFTA_CHAIN_MAX + 1] = { 0 }, *hook[NFTA_HOOK_MAX + 1] = { 0 };
	struct chain_reader *reader = context;
	struct nft_base_chain *found;
	char key[TABLE_KEY_MAX];
	const char *table;

	netlink_parse(message, sizeof(struct nfgenmsg), chain, NFTA_CHAIN_MAX);
	table = netlink_string(chain[NFTA_CHAIN_TABLE]);
	if (!chain[NFTA_CHAIN_HOOK] ||
	    !dict_get(&reader->awake, table_key(key, family_of(message), table)))
		return;
	netlink_parse_nest(chain[NFTA_CHAIN_HOOK], hook, NFTA_HOOK_MAX);
	found = array_push(reader->chains->list, reader->chains->count);
	*found = (struct nft_base_chain){
		.family = family_of(message),
		.hook = nft_number(hook[NFTA_HOOK_HOOKNUM]),
		.priority = (int32_t)nft_number(hook[NFTA_HOOK_PRIORITY]),
		.translates = streq(netlink_string(chain[NFTA_CHAIN_TYPE]), "nat"),
		.drops_by_policy = nft_number(chain[NFTA_CHAIN_POLICY]) == NF_DROP,
	};
	snprintf(found->table, sizeof(found->table), "%s", table);
	snprintf(found->name, sizeof(found->name), "%s", netlink_string(chain[NFTA_CHAIN_NAME]));
}

int nft_read_base_chains(struct netlink *netlink, struct nft_base_chains *chains)
{
	struct chain_reader reader = { .chains = chains };
	int error = ask(netlink, NFT_MSG_GETTABLE, NLM_F_DUMP, NULL, NULL, read_table, &reader);

	*chains = (struct nft_base_chains){ 0 };
	if (!error && reader.awake.count)
		error = ask(netlink, NFT_MSG_GETCHAIN, NLM_F_DUMP, NULL, NULL, read_chain, &reader);
	dict_free_keys(&reader.awake);
	return error;
}

static void read_rule(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *rule[NFTA_RULE_MAX + 1] = { 0 }, *expressions;
	struct nft_rules *rules = context;

	netlink_parse(message, sizeof(struct nfgenmsg), rule, NFTA_RULE_MAX);
	expressions = rule[NFTA_RULE_EXPRESSIONS];
	if (expressions)
		*array_push(rules->list, rules->count) = (struct nft_rule){
			be64toh(netlink_number(rule[NFTA_RULE_HANDLE])),
			memcpy(xzalloc(expressions->nla_len), expressions, expressions->nla_len),
		};
}

int nft_read_rules(struct netlink *netlink, const struct nft_chain_name *name,
		   struct nft_rules *rules)
{
	*rules = (struct nft_rules){ 0 };
	return ask(netlink, NFT_MSG_GETRULE, NLM_F_DUMP, name, name->chain, read_rule, rules);
}

void nft_rules_clear(struct nft_rules *rules)
{
	for (size_t i = 0; i < rules->count; i++)
		free(rules->list[i].expressions);
	free(rules->list);
}

static void read_set(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *fields[NFTA_SET_MAX + 1] = { 0 };
	struct nft_set *set = context;

	netlink_parse(message, sizeof(struct nfgenmsg), fields, NFTA_SET_MAX);
	set->flags = nft_number(fields[NFTA_SET_FLAGS]);
	set->key_length = MIN(nft_number(fields[NFTA_SET_KEY_LEN]), NFT_DATA_VALUE_MAXLEN);
	set->object_type = nft_number(fields[NFTA_SET_OBJ_TYPE]);
}

static void read_element(struct nft_set *set, const struct nlattr *nest)
{
	const struct nlattr *fields[ELEMENT_EXPRESSIONS + 1] = { 0 }, *key;
	const struct nlattr *expression[NFTA_EXPR_MAX + 1] = { 0 };
	struct nft_element *element = array_push(set->elements, set->count);
	struct nft_verdict verdict;
	uint32_t flags;

	netlink_parse_nest(nest, fields, ELEMENT_EXPRESSIONS);
	flags = nft_number(fields[NFTA_SET_ELEM_FLAGS]);
	*element = (struct nft_element){ .ends_range = flags & NFT_SET_ELEM_INTERVAL_END,
					 .verdict = NFT_CONTINUE };
	key = nft_value_of(fields[NFTA_SET_ELEM_KEY]);
	if (key)
		memcpy(element->key, mnl_attr_get_payload(key),
		       MIN(mnl_attr_get_payload_len(key), sizeof(element->key)));
	if (nft_verdict_of(fields[NFTA_SET_ELEM_DATA], &verdict)) {
		element->verdict = verdict.code;
		element->chain = *verdict.chain ? xstrdup(verdict.chain) : NULL;
	}
	set->is_plain &= !fields[ELEMENT_KEY_END] && !(flags & ELEMENT_IS_CATCH_ALL);

	netlink_parse_nest(fields[NFTA_SET_ELEM_EXPR], expression, NFTA_EXPR_MAX);
	if (streq(netlink_string(expression[NFTA_EXPR_NAME]), "counter"))
		set->counts = true;
	else
		set->has_state |= fields[NFTA_SET_ELEM_EXPR] || fields[ELEMENT_EXPRESSIONS];
}

static void read_elements(const struct nlmsghdr *message, void *set)
{
	const struct nlattr *list[NFTA_SET_ELEM_LIST_MAX + 1] = { 0 }, *nest;

	netlink_parse(message, sizeof(struct nfgenmsg), list, NFTA_SET_ELEM_LIST_MAX);
	if (list[NFTA_SET_ELEM_LIST_ELEMENTS])
		mnl_attr_for_each_nested(nest, list[NFTA_SET_ELEM_LIST_ELEMENTS])
			read_element(set, nest);
}

/* Where one range ends and the next begins, the end comes first. */
static int compare_elements(const void *a, const void *b)
{
	const struct nft_element *x = a, *y = b;
	int order = memcmp(x->key, y->key, sizeof(x->key));

	return order ? order : y->ends_range - x->ends_range;
}

int nft_read_set(struct netlink *netlink, const struct nft_chain_name *where, const char *name,
		 struct nft_set *set)
{
	int error;

	*set = (struct nft_set){ .is_plain = true };
	error = ask(netlink, NFT_MSG_GETSET, 0, where, name, read_set, set);
	if (!error)
		error = ask(netlink, NFT_MSG_GETSETELEM, NLM_F_DUMP, where, name, read_elements,
			    set);
	if (set->count)
		qsort(set->elements, set->count, sizeof(*set->elements), compare_elements);
	return error;
}

void nft_set_clear(struct nft_set *set)
{
	for (size_t i = 0; i < set->count; i++)
		free(set->elements[i].chain);
	free(set->elements);
}

static void read_generation(const struct nlmsghdr *message, void *generation)
{
	const struct nlattr *fields[NFTA_GEN_MAX + 1] = { 0 };

	netlink_parse(message, sizeof(struct nfgenmsg), fields, NFTA_GEN_MAX);
	*(uint32_t *)generation = nft_number(fields[NFTA_GEN_ID]);
}

int nft_read_generation(struct netlink *netlink, uint32_t *generation)
{
	return ask(netlink, NFT_MSG_GETGEN, 0, NULL, NULL, read_generation, generation);
}
