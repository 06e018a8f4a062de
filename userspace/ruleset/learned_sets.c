// SPDX-License-Identifier: GPL-2.0
/*
 * Every commit ends every lease of the fast path. So gwnatd adds no address by netlink: it sends a
 * marked datagram to itself, and a rule copies the address from there into the set.
 */
#include "ruleset/learned_sets.h"

#include <netinet/in.h>
#include <linux/netfilter.h>

#include "ruleset/names.h"
#include "ruleset/rule.h"

#define LEARNED_SET "set/%s/%s/names-%llx"
/* Before conntrack, and before any other table can drop the datagram. */
#define LEARN_PRIORITY (-10000)

const struct set *learned_set(struct compiler *c, const struct object *object, int family)
{
	uint32_t margin = object_number(model_settings(c->model), ITEM_NAME_MARGIN);
	uint64_t digest = margin;
	const struct item *name;
	struct set *set;

	if (!object_has_any(object, ITEM_NAME) ||
	    object_number(object, ITEM_FAMILY) == AF_INET + AF_INET6 - family)
		return NULL;
	/* Other names make another set, which the same commit fills. */
	object_for_each(name, object, ITEM_NAME)
		digest += hash_bytes(name->text, strlen(name->text));
	set = set_find(c->ruleset, LEARNED_SET, object->name, source_family_name(family),
		       (unsigned long long)digest);
	if (set)
		return set;
	set = set_new(c->ruleset, address_field(SIDE_DESTINATION, family), SET_DYNAMIC, LEARNED_SET,
		      object->name, source_family_name(family), (unsigned long long)digest);
	set->timeout = margin;
	set->named = object;
	set->learned = c->options->learned;
	return set;
}

void compile_learning(struct compiler *c)
{
	struct chain *chain = chain_new(c->ruleset, CHAIN_DNS "/learn"), *base;
	const struct set *set;
	struct rule *r;

	dict_for_each(set, &c->ruleset->sets) {
		if (!set->named)
			continue;
		r = rule_add(chain);
		match_number(r, FIELD_LEARN_TAG, learned_set_tag(set->name));
		rule_step(r, STEP_LEARN,
			  set->key == FIELD_IP_DADDR ? FIELD_LEARN_IP : FIELD_LEARN_IP6)
			->set = set;
		then_drop(r);
	}
	if (!chain_prune(c->ruleset, chain))
		return;
	base = chain_new(c->ruleset, CHAIN_DNS "/requests");
	base->base = (struct attachment){ "filter", NF_INET_LOCAL_OUT, LEARN_PRIORITY };
	r = rule_add(base);
	match_number(r, FIELD_MARK, LEARN_MARK);
	match_interface(r, SIDE_DESTINATION, "lo");
	match_protocol(r, IPPROTO_UDP);
	then_goto(r, chain);
}
