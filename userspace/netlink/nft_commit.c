// SPDX-License-Identifier: GPL-2.0
#include "netlink/nft_commit.h"

#include <errno.h>
#include <netinet/in.h>
#include <sys/param.h>
#include <libnftnl/chain.h>
#include <libnftnl/common.h>
#include <libnftnl/object.h>
#include <libnftnl/rule.h>
#include <libnftnl/set.h>
#include <libnftnl/udata.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>

#include "base/timer.h"
#include "netlink/nft_expr.h"
#include "ruleset/attempts.h"
#include "ruleset/compare.h"
#include "ruleset/names.h"

/* No message is longer: an attribute's length has 16 bits. */
#define MESSAGE_MAX ((size_t)65536)
/* Fits even with two keys and the longest chain name each. */
#define ELEMENTS_PER_MESSAGE 128
/* NFT_TABLE_F_OWNER and NFT_TABLE_F_PERSIST, which older headers lack. */
#define TABLE_OWNED_AND_LASTING 0x6
#define REMADE_SET_MIN 512
#define INTERFACES_MAX 4096
#define LIMITED_NODES_MAX 131072
/* nft's number for the type of a priority. */
#define TYPE_CLASSID 23

struct batch {
	char *bytes;
	size_t length, capacity;
	struct nlmsghdr *open; /* the message at .length, which is still being written */
	uint32_t set_id;
	struct dict remade; /* struct set, by name */
};

static char *make_room(struct batch *batch)
{
	if (batch->open)
		batch->length += MNL_ALIGN(batch->open->nlmsg_len);
	if (batch->length + MESSAGE_MAX > batch->capacity) {
		batch->capacity = 2 * (batch->length + MESSAGE_MAX);
		batch->bytes = must(realloc(batch->bytes, batch->capacity));
	}
	return batch->bytes + batch->length;
}

/* Attribute 1 names the table in every kind of message. */
static struct nlmsghdr *start(struct batch *batch, uint16_t type, uint16_t flags)
{
	batch->open = nftnl_nlmsg_build_hdr(make_room(batch), type, NFPROTO_INET, flags, 0);
	mnl_attr_put_strz(batch->open, NFTA_TABLE_NAME, NFT_TABLE);
	return batch->open;
}

static void add_chain(struct batch *batch, const struct chain *chain)
{
	struct nftnl_chain *out = must(nftnl_chain_alloc());

	nftnl_chain_set_str(out, NFTNL_CHAIN_NAME, chain->name);
	if (chain->base.type) {
		nftnl_chain_set_str(out, NFTNL_CHAIN_TYPE, chain->base.type);
		nftnl_chain_set_u32(out, NFTNL_CHAIN_HOOKNUM, chain->base.hook);
		nftnl_chain_set_s32(out, NFTNL_CHAIN_PRIO, chain->base.priority);
	}
	nftnl_chain_nlmsg_build_payload(start(batch, NFT_MSG_NEWCHAIN, NLM_F_CREATE), out);
	nftnl_chain_free(out);
}

static void add_rules(struct batch *batch, const struct chain *chain)
{
	for (size_t i = 0; i < chain->count; i++) {
		struct nftnl_rule *out;

		if (chain->rules[i]->impossible)
			continue;
		out = must(nftnl_rule_alloc());
		nftnl_rule_set_str(out, NFTNL_RULE_CHAIN, chain->name);
		nft_add_expressions(out, chain->rules[i]);
		nftnl_rule_nlmsg_build_payload(
			start(batch, NFT_MSG_NEWRULE, NLM_F_CREATE | NLM_F_APPEND), out);
		nftnl_rule_free(out);
	}
}

static void add_counter(struct batch *batch, const struct counter *counter)
{
	struct nftnl_obj *out = must(nftnl_obj_alloc());

	nftnl_obj_set_str(out, NFTNL_OBJ_NAME, counter->name);
	nftnl_obj_set_u32(out, NFTNL_OBJ_TYPE, NFT_OBJECT_COUNTER);
	nftnl_obj_nlmsg_build_payload(start(batch, NFT_MSG_NEWOBJ, NLM_F_CREATE), out);
	nftnl_obj_free(out);
}

static void add_helper(struct batch *batch, const struct helper *helper)
{
	struct nftnl_obj *out = must(nftnl_obj_alloc());

	nftnl_obj_set_str(out, NFTNL_OBJ_NAME, helper->object_name);
	nftnl_obj_set_u32(out, NFTNL_OBJ_TYPE, NFT_OBJECT_CT_HELPER);
	nftnl_obj_set_str(out, NFTNL_OBJ_CT_HELPER_NAME, helper->name);
	nftnl_obj_set_u16(out, NFTNL_OBJ_CT_HELPER_L3PROTO,
			  helper->family ? NFPROTO_IPV4 : NFPROTO_INET);
	nftnl_obj_set_u8(out, NFTNL_OBJ_CT_HELPER_L4PROTO, helper->protocol);
	nftnl_obj_nlmsg_build_payload(start(batch, NFT_MSG_NEWOBJ, NLM_F_CREATE), out);
	nftnl_obj_free(out);
}

static void delete_helper(struct batch *batch, const struct helper *helper)
{
	struct nlmsghdr *message = start(batch, NFT_MSG_DELOBJ, 0);

	mnl_attr_put_strz(message, NFTA_OBJ_NAME, helper->object_name);
	mnl_attr_put_u32(message, NFTA_OBJ_TYPE, htonl(NFT_OBJECT_CT_HELPER));
}

/* The kernel stores these for nft, which needs them to print a key. */
static void describe_key(struct nftnl_set *out, const struct set *set)
{
	enum {
		HOST_ORDER = 1,
		NETWORK_ORDER = 2
	};
	enum {
		IPV4_ADDR = 7,
		IPV6_ADDR = 8,
		ETHER_ADDR = 9,
		INET_PROTO = 12,
		INET_SERVICE = 13,
		IFNAME = 41,
		TYPE_BITS = 6 /* for each part of a concatenation */
	};
	static const uint32_t types[FIELD_COUNT] = {
		[FIELD_IIFNAME] = IFNAME,	  [FIELD_OIFNAME] = IFNAME,
		[FIELD_IP_SADDR] = IPV4_ADDR,	  [FIELD_IP_DADDR] = IPV4_ADDR,
		[FIELD_IP6_SADDR] = IPV6_ADDR,	  [FIELD_IP6_DADDR] = IPV6_ADDR,
		[FIELD_SPORT] = INET_SERVICE,	  [FIELD_DPORT] = INET_SERVICE,
		[FIELD_ETHER_SADDR] = ETHER_ADDR, [FIELD_ETHER_DADDR] = ETHER_ADDR,
	};
	struct nftnl_udata_buf *notes = must(nftnl_udata_buf_alloc(NFT_USERDATA_MAXLEN));
	uint32_t type = types[set->key], size = field_sizes[set->key];

	if (set->flags & SET_ATTEMPTS) {
		type = (type << TYPE_BITS | type) << TYPE_BITS | INET_PROTO;
		size = 2 * size + NFT_REG32_SIZE;
	}
	if (set->flags & SET_WITH_PORT) {
		type = type << TYPE_BITS | INET_SERVICE;
		size += NFT_REG32_SIZE;
	}
	nftnl_set_set_u32(out, NFTNL_SET_KEY_TYPE, type);
	nftnl_set_set_u32(out, NFTNL_SET_KEY_LEN, size);
	nftnl_udata_put_u32(notes, NFTNL_UDATA_SET_KEYBYTEORDER,
			    type == IFNAME ? HOST_ORDER : NETWORK_ORDER);
	if (set->flags & SET_PRIORITIES)
		nftnl_udata_put_u32(notes, NFTNL_UDATA_SET_DATABYTEORDER, HOST_ORDER);
	nftnl_set_set_data(out, NFTNL_SET_USERDATA, nftnl_udata_buf_data(notes),
			   nftnl_udata_buf_len(notes));
	nftnl_udata_buf_free(notes);
}

static uint32_t capacity_of(const struct set *set)
{
	if (set->flags & SET_ATTEMPTS)
		return ATTEMPTS_MAX;
	/* An element that has expired keeps its place for a moment. */
	if (set->named)
		return 2 * LEARNED_MAX;
	return set->key == FIELD_IIFNAME || set->key == FIELD_OIFNAME ? INTERFACES_MAX :
									LIMITED_NODES_MAX;
}

static void add_set(struct batch *batch, const struct set *set)
{
	struct nftnl_set *out = must(nftnl_set_alloc());
	uint32_t flags = 0;

	nftnl_set_set_str(out, NFTNL_SET_NAME, set->name);
	nftnl_set_set_u32(out, NFTNL_SET_ID, ++batch->set_id);
	describe_key(out, set);
	if (set->flags & SET_INTERVALS)
		flags |= NFT_SET_INTERVAL;
	if (set->flags & SET_VERDICTS) {
		flags |= NFT_SET_MAP;
		nftnl_set_set_u32(out, NFTNL_SET_DATA_TYPE, NFT_DATA_VERDICT);
	}
	if (set->flags & SET_PRIORITIES) {
		flags |= NFT_SET_MAP;
		nftnl_set_set_u32(out, NFTNL_SET_DATA_TYPE, TYPE_CLASSID);
		nftnl_set_set_u32(out, NFTNL_SET_DATA_LEN, field_sizes[FIELD_PRIORITY]);
	}
	if (set->flags & SET_DYNAMIC) {
		flags |= NFT_SET_EVAL;
		nftnl_set_set_u32(out, NFTNL_SET_DESC_SIZE, capacity_of(set));
	}
	if (set->timeout) {
		flags |= NFT_SET_TIMEOUT;
		nftnl_set_set_u64(out, NFTNL_SET_TIMEOUT, set->timeout * 1000ULL);
	}
	nftnl_set_set_u32(out, NFTNL_SET_FLAGS, flags);
	nftnl_set_nlmsg_build_payload(start(batch, NFT_MSG_NEWSET, NLM_F_CREATE), out);
	nftnl_set_free(out);
}

static struct nftnl_set_elem *add_key(struct nftnl_set *out, const uint8_t *key, size_t size)
{
	struct nftnl_set_elem *element = must(nftnl_set_elem_alloc());

	nftnl_set_elem_set(element, NFTNL_SET_ELEM_KEY, key, size);
	nftnl_set_elem_add(out, element);
	return element;
}

/* The kernel holds a range as its first key and, marked as an end, the key after its last. */
static void add_element(struct nftnl_set *out, const struct set *set, const struct element *element,
			bool with_verdict)
{
	size_t size = field_sizes[set->key];
	struct nftnl_set_elem *first = add_key(out, element->first, size);
	uint8_t end[KEY_SIZE];

	if (with_verdict && (set->flags & SET_VERDICTS)) {
		nftnl_set_elem_set_u32(first, NFTNL_SET_ELEM_VERDICT,
				       nft_verdict_code(element->verdict.code));
		if (element->verdict.chain)
			nftnl_set_elem_set_str(first, NFTNL_SET_ELEM_CHAIN,
					       element->verdict.chain->name);
	}
	memcpy(end, element->last, KEY_SIZE);
	if ((set->flags & SET_INTERVALS) && key_increment(end, size))
		nftnl_set_elem_set_u32(add_key(out, end, size), NFTNL_SET_ELEM_FLAGS,
				       NFT_SET_ELEM_INTERVAL_END);
}

/* Whether @set has @element. Calls come in ascending order, and share *@cursor. */
static bool holds(const struct set *set, size_t *cursor, const struct element *element)
{
	for (; set && *cursor < set->count; ++*cursor) {
		const struct element *own = &set->elements[*cursor];
		int order = memcmp(own->first, element->first, KEY_SIZE);

		if (order >= 0)
			return !order && !memcmp(own->last, element->last, KEY_SIZE) &&
			       verdict_equal(own->verdict, element->verdict);
	}
	return false;
}

/* Adds or deletes the elements of @set that @other, which may be NULL, lacks. */
static void send_difference(struct batch *batch, uint16_t type, const struct set *set,
			    const struct set *other)
{
	bool adding = type == NFT_MSG_NEWSETELEM;
	size_t next = 0, cursor = 0;

	while (next < set->count) {
		struct nftnl_set *out = must(nftnl_set_alloc());
		size_t count = 0;

		nftnl_set_set_str(out, NFTNL_SET_NAME, set->name);
		for (; next < set->count && count < ELEMENTS_PER_MESSAGE; next++) {
			if (holds(other, &cursor, &set->elements[next]))
				continue;
			add_element(out, set, &set->elements[next], adding);
			count++;
		}
		if (count)
			nftnl_set_elems_nlmsg_build_payload(
				start(batch, type, adding ? NLM_F_CREATE : 0), out);
		nftnl_set_free(out);
	}
}

/* In milliseconds. gwnatd starts an element's time again until its TTL has ended. */
static uint64_t time_left(const struct set *set, const struct learned_entry *entry)
{
	uint64_t margin = set->timeout * USEC_PER_SECOND, now = boot_time(), end = now;

	if ((entry->address.family == AF_INET) != (set->key == FIELD_IP_DADDR))
		return 0;
	for (; entry; entry = entry->next)
		if (object_find(set->named, ITEM_NAME, entry->pattern))
			end = MAX(end, entry->ttl_end + margin);
	return MIN(end - now, margin) / 1000;
}

static void add_learned(struct batch *batch, const struct set *set)
{
	const struct dict *all = &set->learned->by_address;

	for (uint32_t next = 0; next < all->used;) {
		struct nftnl_set *out = must(nftnl_set_alloc());
		size_t count = 0;

		nftnl_set_set_str(out, NFTNL_SET_NAME, set->name);
		while (next < all->used && count < ELEMENTS_PER_MESSAGE) {
			const struct learned_entry *entry = all->entries[next++].value;
			uint64_t left = entry ? time_left(set, entry) : 0;

			if (!left)
				continue;
			nftnl_set_elem_set_u64(
				add_key(out, entry->address.address, field_sizes[set->key]),
				NFTNL_SET_ELEM_TIMEOUT, left);
			count++;
		}
		if (count)
			nftnl_set_elems_nlmsg_build_payload(
				start(batch, NFT_MSG_NEWSETELEM, NLM_F_CREATE), out);
		nftnl_set_free(out);
	}
}

/*
 * The kernel takes a page to announce each element that comes or goes. So a large set of which
 * little stays is deleted whole, and made again.
 */
static struct dict find_remade_sets(const struct ruleset *old, const struct ruleset *next)
{
	struct dict remade = { 0 };
	struct set *set;

	dict_for_each(set, &next->sets) {
		const struct set *was = dict_get(&old->sets, set->name);
		size_t kept = 0, cursor = 0;

		if (!was || was->count < REMADE_SET_MIN || (set->flags & SET_VERDICTS))
			continue;
		for (size_t i = 0; i < was->count; i++)
			kept += holds(set, &cursor, &was->elements[i]);
		if (kept < was->count / 2)
			dict_add(&remade, set->name, set);
	}
	return remade;
}

static bool chain_stays(const struct batch *batch, const struct chain *chain,
			const struct ruleset *other)
{
	for (size_t i = 0; batch->remade.count && i < chain->count; i++) {
		const struct rule *rule = chain->rules[i];

		for (const struct step *step = rule->steps; step < rule->steps + rule->count;
		     step++)
			if (step->kind == STEP_IN_SET && dict_get(&batch->remade, step->set->name))
				return false;
	}
	return chain_equal(chain, dict_get(&other->chains, chain->name));
}

static void flush_changed(struct batch *batch, const struct ruleset *old,
			  const struct ruleset *next)
{
	const struct chain *chain;
	const struct set *set;

	dict_for_each(chain, &old->chains)
		if (!chain_stays(batch, chain, next))
			mnl_attr_put_strz(start(batch, NFT_MSG_DELRULE, 0), NFTA_RULE_CHAIN,
					  chain->name);
	dict_for_each(set, &batch->remade)
		mnl_attr_put_strz(start(batch, NFT_MSG_DELSET, 0), NFTA_SET_NAME, set->name);
}

static void add_new(struct batch *batch, const struct ruleset *old, const struct ruleset *next)
{
	const struct counter *counter;
	const struct helper *helper;
	const struct chain *chain;
	const struct set *set;

	dict_for_each(counter, &next->counters)
		if (!dict_get(&old->counters, counter->name))
			add_counter(batch, counter);
	dict_for_each(helper, &next->helpers)
		if (!dict_get(&old->helpers, helper->object_name))
			add_helper(batch, helper);
	dict_for_each(chain, &next->chains)
		if (!dict_get(&old->chains, chain->name))
			add_chain(batch, chain);
	dict_for_each(set, &next->sets) {
		const struct set *was = dict_get(&batch->remade, set->name) ?
						NULL :
						dict_get(&old->sets, set->name);

		if (was)
			send_difference(batch, NFT_MSG_DELSETELEM, was, set);
		else
			add_set(batch, set);
		send_difference(batch, NFT_MSG_NEWSETELEM, set, was);
		if (!was && set->learned)
			add_learned(batch, set);
	}
	dict_for_each(chain, &next->chains)
		if (!chain_stays(batch, chain, old))
			add_rules(batch, chain);
}

static void delete_unused(struct batch *batch, const struct ruleset *old,
			  const struct ruleset *next)
{
	const struct helper *helper;
	const struct chain *chain;
	const struct set *set;

	dict_for_each(helper, &old->helpers)
		if (!dict_get(&next->helpers, helper->object_name))
			delete_helper(batch, helper);
	dict_for_each(set, &old->sets) {
		if (dict_get(&next->sets, set->name))
			continue;
		/* Older kernels count a deleted map's elements as users of their chains. */
		if (set->flags & SET_VERDICTS)
			mnl_attr_put_strz(start(batch, NFT_MSG_DELSETELEM, 0),
					  NFTA_SET_ELEM_LIST_SET, set->name);
		mnl_attr_put_strz(start(batch, NFT_MSG_DELSET, 0), NFTA_SET_NAME, set->name);
	}
	dict_for_each(chain, &old->chains)
		if (!dict_get(&next->chains, chain->name))
			mnl_attr_put_strz(start(batch, NFT_MSG_DELCHAIN, 0), NFTA_CHAIN_NAME,
					  chain->name);
}

/* The kernel runs a batch inside the call that sends it, so every refusal is waiting after. */
static int send_batch(struct netlink *netlink, struct batch *batch)
{
	int error;

	make_room(batch);
	netlink_set_buffer(netlink, SO_SNDBUF, (int)(batch->length + MESSAGE_MAX));
	netlink->complaint[0] = '\0';
	if (mnl_socket_sendto(netlink->socket, batch->bytes, batch->length) < 0)
		error = -errno;
	else
		error = netlink_drain(netlink, NULL, NULL);
	free(batch->bytes);
	return error;
}

/* Adding the table first makes deleting it succeed whether or not it was there. */
static void delete_table(struct batch *batch)
{
	start(batch, NFT_MSG_NEWTABLE, NLM_F_CREATE);
	start(batch, NFT_MSG_DELTABLE, 0);
}

/* The kernel tries a batch that has no end, and then undoes it. can_own_table() does the same. */
bool nft_has_helper(struct netlink *netlink, const struct helper *helper)
{
	struct batch batch = { 0 };

	batch.open = nftnl_batch_begin(make_room(&batch), 0);
	start(&batch, NFT_MSG_NEWTABLE, NLM_F_CREATE);
	add_helper(&batch, helper);
	return !send_batch(netlink, &batch);
}

/*
 * Others cannot flush or edit an owned table. Without the second flag, which came in Linux 6.9, it
 * would be deleted when the daemon dies.
 */
static void add_table(struct batch *batch, bool owned)
{
	struct nlmsghdr *message = start(batch, NFT_MSG_NEWTABLE, NLM_F_CREATE);

	if (owned)
		mnl_attr_put_u32(message, NFTA_TABLE_FLAGS, htonl(TABLE_OWNED_AND_LASTING));
}

static bool can_own_table(struct netlink *netlink)
{
	struct batch batch = { 0 };

	batch.open = nftnl_batch_begin(make_room(&batch), 0);
	delete_table(&batch);
	add_table(&batch, true);
	return !send_batch(netlink, &batch);
}

int nft_delete_table(struct netlink *netlink)
{
	struct batch batch = { 0 };

	batch.open = nftnl_batch_begin(make_room(&batch), 0);
	delete_table(&batch);
	batch.open = nftnl_batch_end(make_room(&batch), 0);
	return send_batch(netlink, &batch);
}

int nft_flush_sets(struct netlink *netlink, const struct ruleset *installed, unsigned int flag)
{
	struct batch batch = { 0 };
	const struct set *set;

	batch.open = nftnl_batch_begin(make_room(&batch), 0);
	dict_for_each(set, &installed->sets)
		if (set->flags & flag)
			mnl_attr_put_strz(start(&batch, NFT_MSG_DELSETELEM, 0),
					  NFTA_SET_ELEM_LIST_SET, set->name);
	batch.open = nftnl_batch_end(make_room(&batch), 0);
	return send_batch(netlink, &batch);
}

int nft_commit(struct netlink *netlink, const struct ruleset *installed, const struct ruleset *next)
{
	static const struct ruleset empty;
	struct batch batch = { 0 };

	batch.open = nftnl_batch_begin(make_room(&batch), 0);
	if (installed) {
		batch.remade = find_remade_sets(installed, next);
		flush_changed(&batch, installed, next);
	} else {
		delete_table(&batch);
		add_table(&batch, can_own_table(netlink));
		installed = &empty;
	}
	add_new(&batch, installed, next);
	delete_unused(&batch, installed, next);
	dict_clear(&batch.remade);
	batch.open = nftnl_batch_end(make_room(&batch), 0);
	return send_batch(netlink, &batch);
}

const char *nft_advice(int error)
{
	switch (error) {
	case -EPERM:
		return "gwnatd needs root, or CAP_NET_ADMIN";
	case -EMSGSIZE:
		return "in a user namespace, net.core.wmem_max limits their size";
	default:
		return "it needs nf_tables with conntrack, NAT, fib, reject and connlimit for the inet family";
	}
}
