// SPDX-License-Identifier: GPL-2.0
#include "ruleset/ruleset.h"

#include <net/if.h>

const uint8_t field_sizes[FIELD_COUNT] = {
	[FIELD_IIFNAME] = IFNAMSIZ,
	[FIELD_OIFNAME] = IFNAMSIZ,
	[FIELD_IIFTYPE] = 2,
	[FIELD_NFPROTO] = 1,
	[FIELD_L4PROTO] = 1,
	[FIELD_ETHER_SADDR] = 6,
	[FIELD_IP_SADDR] = 4,
	[FIELD_IP_DADDR] = 4,
	[FIELD_IP6_SADDR] = 16,
	[FIELD_IP6_DADDR] = 16,
	[FIELD_SPORT] = 2,
	[FIELD_DPORT] = 2,
	[FIELD_ICMP_TYPE] = 1,
	[FIELD_CT_STATE] = 4,
	[FIELD_CT_STATUS] = 4,
	[FIELD_ROUTE_BACK] = 4,
	[FIELD_ROUTE_BACK_ANY] = 4,
	[FIELD_ROUTE_BACK_NAME] = IFNAMSIZ,
	[FIELD_IIF] = 4,
	[FIELD_ICMP_CODE] = 1,
	[FIELD_TCP_FLAGS] = 1,
	[FIELD_PACKET_TYPE] = 1,
	[FIELD_MARK] = 4,
	[FIELD_PRIORITY] = 4,
	[FIELD_CT_MARK] = 4,
	[FIELD_SOURCE_TYPE] = 4,
	[FIELD_DESTINATION_TYPE] = 4,
	[FIELD_UID] = 4,
	[FIELD_OIF] = 4,
	[FIELD_ETHER_DADDR] = 6,
	[FIELD_CT_DIRECTION] = 1,
	[FIELD_CT_IP_DADDR] = 4,
	[FIELD_CT_IP6_DADDR] = 16,
	[FIELD_CT_DPORT] = 2,
	[FIELD_CT_REPLY_IP6_DADDR] = 16,
	[FIELD_LEARN_TAG] = 4,
	[FIELD_LEARN_IP] = 4,
	[FIELD_LEARN_IP6] = 16,
	[FIELD_IPSEC_IN] = 1,
	[FIELD_IPSEC_OUT] = 1,
};

static void chain_free(struct chain *chain)
{
	for (size_t i = 0; i < chain->count; i++) {
		free(chain->rules[i]->steps);
		free(chain->rules[i]);
	}
	free(chain->rules);
	free(chain->name);
	free(chain);
}

static void set_free(struct set *set)
{
	free(set->elements);
	free(set->name);
	free(set);
}

struct ruleset *ruleset_hold(const struct ruleset *ruleset)
{
	struct ruleset *held = (struct ruleset *)ruleset;

	held->other_holders++;
	return held;
}

void ruleset_free(struct ruleset *ruleset)
{
	struct chain *chain;
	struct set *set;

	if (!ruleset || ruleset->other_holders--)
		return;
	dict_for_each(chain, &ruleset->chains)
		chain_free(chain);
	dict_for_each(set, &ruleset->sets)
		set_free(set);
	dict_clear(&ruleset->chains);
	dict_clear(&ruleset->sets);
	dict_clear(&ruleset->counters);
	dict_clear(&ruleset->helpers);
	model_free(ruleset->model);
	free(ruleset);
}

struct chain *chain_new(struct ruleset *ruleset, const char *format, ...)
{
	struct chain *chain = xzalloc(sizeof(*chain));
	va_list arguments;

	va_start(arguments, format);
	chain->name = xvasprintf(format, arguments);
	va_end(arguments);
	dict_add(&ruleset->chains, chain->name, chain);
	return chain;
}

PRINTF(2, 0) static void *find(const struct dict *dict, const char *format, va_list arguments)
{
	char *name = xvasprintf(format, arguments);
	void *found = dict_get(dict, name);

	free(name);
	return found;
}

struct chain *chain_find(const struct ruleset *ruleset, const char *format, ...)
{
	struct chain *chain;
	va_list arguments;

	va_start(arguments, format);
	chain = find(&ruleset->chains, format, arguments);
	va_end(arguments);
	return chain;
}

struct set *set_find(const struct ruleset *ruleset, const char *format, ...)
{
	struct set *set;
	va_list arguments;

	va_start(arguments, format);
	set = find(&ruleset->sets, format, arguments);
	va_end(arguments);
	return set;
}

struct chain *chain_prune(struct ruleset *ruleset, struct chain *chain)
{
	if (chain->count)
		return chain;
	dict_remove(&ruleset->chains, dict_find(&ruleset->chains, chain->name));
	chain_free(chain);
	return NULL;
}

void set_delete(struct ruleset *ruleset, struct set *set)
{
	dict_remove(&ruleset->sets, dict_find(&ruleset->sets, set->name));
	set_free(set);
}

struct rule *rule_add_ordered(struct chain *chain, int order)
{
	struct rule *rule = xzalloc(sizeof(*rule));

	rule->order = order;
	rule->age = chain->count;
	rule->origin = chain->origin;
	if (!chain->count || order > chain->last_order)
		chain->last_order = order;
	*array_push(chain->rules, chain->count) = rule;
	return rule;
}

struct rule *rule_add(struct chain *chain)
{
	return rule_add_ordered(chain, chain->last_order);
}

static int compare_rules(const void *a, const void *b)
{
	const struct rule *x = *(const struct rule *const *)a, *y = *(const struct rule *const *)b;

	if (x->order != y->order)
		return x->order < y->order ? -1 : 1;
	return (x->age > y->age) - (x->age < y->age);
}

void ruleset_sort_rules(struct ruleset *ruleset)
{
	struct chain *chain;

	dict_for_each(chain, &ruleset->chains)
		if (chain->count > 1)
			qsort(chain->rules, chain->count, sizeof(struct rule *), compare_rules);
}

struct set *set_new(struct ruleset *ruleset, enum field key, unsigned int flags, const char *format,
		    ...)
{
	struct set *set = xzalloc(sizeof(*set));
	va_list arguments;

	va_start(arguments, format);
	set->name = xvasprintf(format, arguments);
	va_end(arguments);
	set->key = key;
	set->flags = flags;
	dict_add(&ruleset->sets, set->name, set);
	return set;
}

void set_add(struct set *set, const struct element *element)
{
	*array_push(set->elements, set->count) = *element;
}

bool key_increment(uint8_t *key, size_t size)
{
	while (size--)
		if (++key[size])
			return true;
	return false;
}

bool key_decrement(uint8_t *key, size_t size)
{
	while (size--)
		if (key[size]--)
			return true;
	return false;
}

bool verdict_equal(struct verdict a, struct verdict b)
{
	return a.code == b.code && (a.chain == b.chain || streq(a.chain->name, b.chain->name));
}

static int compare_first(const void *a, const void *b)
{
	const struct element *x = a, *y = b;

	return memcmp(x->first, y->first, KEY_SIZE);
}

static bool can_join(const struct set *set, const struct element *a, const struct element *b)
{
	uint8_t next[KEY_SIZE];

	memcpy(next, a->last, KEY_SIZE);
	if (!verdict_equal(a->verdict, b->verdict))
		return false;
	if ((set->flags & SET_INTERVALS) && !key_increment(next, field_sizes[set->key]))
		return true;
	return memcmp(b->first, next, KEY_SIZE) <= 0;
}

void set_normalise(struct set *set)
{
	struct element *kept = set->elements;

	if (set->count < 2)
		return;
	for (size_t i = 1; i < set->count; i++) {
		if (compare_first(&kept[i - 1], &kept[i]) > 0) {
			qsort(set->elements, set->count, sizeof(*kept), compare_first);
			break;
		}
	}
	for (size_t i = 1; i < set->count; i++) {
		const struct element *element = &set->elements[i];

		if (!can_join(set, kept, element))
			*++kept = *element;
		else if (memcmp(element->last, kept->last, KEY_SIZE) > 0)
			memcpy(kept->last, element->last, KEY_SIZE);
	}
	set->count = kept + 1 - set->elements;
}

static int compare_key(const void *key, const void *candidate)
{
	const struct element *element = candidate;

	if (memcmp(key, element->first, KEY_SIZE) < 0)
		return -1;
	return memcmp(key, element->last, KEY_SIZE) > 0;
}

const struct element *set_lookup(const struct set *set, const uint8_t key[KEY_SIZE])
{
	if (!set->count)
		return NULL;
	return bsearch(key, set->elements, set->count, sizeof(*set->elements), compare_key);
}
