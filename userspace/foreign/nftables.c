// SPDX-License-Identifier: GPL-2.0
#include "foreign/nftables.h"

#include <errno.h>

#include "base/dict.h"
#include "base/text.h"
#include "foreign/lookup.h"
#include "foreign/registers.h"
#include "foreign/xtables.h"

#define JUMP_DEPTH_MAX 16
#define CONNTRACK_PRIORITY (-200)
/* NF_INET_INGRESS, which older headers lack. */
#define INET_INGRESS 5

struct chain {
	struct nft_rules rules;
	const struct setting *setting; /* that the next two are for */
	struct scopes visited;
	bool may_return;
};

/* One base chain's table. */
struct table {
	struct judgement *judgement;
	struct netlink *nft;
	struct nft_chain_name name;
	const struct setting *setting;
	struct dict chains, sets;
	struct dict written_sets; /* those that a rule of any chain adds to or deletes from */
	bool knows_written_sets;
	int depth;
	int error;
};

/* What a rule does with the packets that match. */
struct effect {
	bool decides; /* they leave the chain */
	bool may_return; /* to the chain that called it */
};

struct reading {
	struct table *table;
	struct rule_run run;
	struct registers registers;
	struct effect effect;
};

static bool run_chain(struct table *table, const char *name, const struct scopes *scopes);

static struct chain *chain_named(struct table *table, const char *name)
{
	struct chain *chain = dict_get(&table->chains, name);
	struct nft_chain_name where = { table->name.family, table->name.table, name };

	if (chain)
		return chain;
	chain = xzalloc(sizeof(*chain));
	dict_add_copy(&table->chains, name, chain);
	if (!table->error)
		table->error = nft_read_rules(table->nft, &where, &chain->rules);
	return chain;
}

static const char *parse_expression(const struct nlattr *nest, const struct nlattr **data,
				    expression_fields fields)
{
	const struct nlattr *parts[NFTA_EXPR_MAX + 1] = { 0 };

	netlink_parse_nest(nest, parts, NFTA_EXPR_MAX);
	*data = parts[NFTA_EXPR_DATA];
	netlink_parse_nest(*data, fields, EXPRESSION_FIELDS_MAX);
	return netlink_string(parts[NFTA_EXPR_NAME]);
}

static void note_written_set(struct table *table, const struct nlattr *nest)
{
	expression_fields fields = { 0 };
	const struct nlattr *data;
	const char *set;

	if (!streq(parse_expression(nest, &data, fields), "dynset"))
		return;
	set = netlink_string(fields[NFTA_DYNSET_SET_NAME]);
	if (!dict_get(&table->written_sets, set))
		dict_add_copy(&table->written_sets, set, table);
}

/* A set gets the flag "dynamic" by itself only if the rule that writes it is of the same commit. */
static bool is_written_by_packets(struct table *table, const char *set)
{
	const struct nft_chain_name all = { table->name.family, table->name.table, NULL };
	const struct nlattr *nest;
	struct nft_rules rules;

	if (!table->knows_written_sets) {
		table->knows_written_sets = true;
		table->error = nft_read_rules(table->nft, &all, &rules);
		for (size_t i = 0; i < rules.count; i++)
			mnl_attr_for_each_nested(nest, rules.list[i].expressions)
				note_written_set(table, nest);
		nft_rules_clear(&rules);
	}
	return dict_get(&table->written_sets, set);
}

static const struct nft_set *set_named(struct table *table, const struct nlattr *attribute)
{
	const char *name = netlink_string(attribute);
	struct nft_set *set = dict_get(&table->sets, name);

	if (set)
		return set;
	set = xzalloc(sizeof(*set));
	dict_add_copy(&table->sets, name, set);
	if (!table->error)
		table->error = nft_read_set(table->nft, &table->name, name, set);
	if (!table->error && !(set->flags & NFT_SET_CONSTANT) && is_written_by_packets(table, name))
		set->flags |= NFT_SET_EVAL;
	return set;
}

static struct effect follow(struct table *table, int32_t code, const char *chain,
			    const struct scopes *scopes)
{
	bool returns;

	if (code != NFT_JUMP && code != NFT_GOTO)
		return (struct effect){ code != NFT_CONTINUE && code != NFT_BREAK,
					code == NFT_RETURN };
	returns = run_chain(table, chain, scopes);
	return (struct effect){ code == NFT_GOTO || !returns, code == NFT_GOTO && returns };
}

static void read_verdict(struct reading *r, int32_t code, const char *chain)
{
	if (code == NF_DROP) {
		r->run.drops = true;
	} else if (code != NFT_CONTINUE) {
		rule_act(&r->run);
		if (!r->run.per_packet)
			r->effect = follow(r->table, code, chain, &r->run.scopes);
	}
}

static void read_verdict_map(struct reading *r, const struct nft_set *map, const struct cell *key)
{
	const struct nft_element *e;
	struct scopes there;

	if (r->run.never || r->run.per_packet)
		return;
	if (lookup_known(map, key, &e) && e && !r->run.varies) {
		read_verdict(r, e->verdict, e->chain);
		return;
	}
	rule_act(&r->run);
	for (e = map->elements; !r->run.per_packet && e < map->elements + map->count; e++) {
		there.count = 0;
		if (e->chain)
			scopes_at_element(&there, &r->run.scopes, key, map, e);
		r->effect.may_return |= follow(r->table, e->verdict, e->chain, &there).may_return;
	}
}

static void read_lookup(struct reading *r, expression_fields fields)
{
	const struct nft_set *set = set_named(r->table, fields[NFTA_LOOKUP_SET]);
	const struct cell *key = register_at(&r->registers, fields[NFTA_LOOKUP_SREG]);
	struct cell *value = register_at(&r->registers, fields[NFTA_LOOKUP_DREG]);
	bool gives_verdict =
		fields[NFTA_LOOKUP_DREG] && nft_number(fields[NFTA_LOOKUP_DREG]) == NFT_REG_VERDICT;

	/* A counter before such a map stands beside a verdict. */
	r->run.counts &= !gives_verdict;
	rule_match_set(&r->run, set, key, nft_number(fields[NFTA_LOOKUP_FLAGS]) & NFT_LOOKUP_F_INV,
		       r->registers.varying_load);
	r->run.counts |= set->counts && !r->run.never;
	if (set->has_state && !r->run.never)
		r->run.per_packet = "set with a limit or quota";
	if (!fields[NFTA_LOOKUP_DREG])
		return;
	if (gives_verdict) {
		read_verdict_map(r, set, key);
		return;
	}
	/* If the key varies, the match has said so. */
	cells_forget(value, sizeof(uint32_t), false);
	cells_blur(value + sizeof(uint32_t), NFT_DATA_VALUE_MAXLEN - sizeof(uint32_t));
}

static void read_objref(struct reading *r, expression_fields fields)
{
	uint32_t type = nft_number(fields[NFTA_OBJREF_IMM_TYPE]);

	if (fields[NFTA_OBJREF_SET_NAME]) {
		const struct nft_set *map = set_named(r->table, fields[NFTA_OBJREF_SET_NAME]);

		type = map->object_type;
		rule_match_set(&r->run, map,
			       register_at(&r->registers, fields[NFTA_OBJREF_SET_SREG]), false,
			       r->registers.varying_load);
	}
	if (r->run.never)
		return;
	if (type == NFT_OBJECT_COUNTER)
		r->run.counts = true;
	else if (type == NFT_OBJECT_CT_HELPER || type == NFT_OBJECT_CT_TIMEOUT)
		rule_act(&r->run);
	else
		r->run.per_packet = type == NFT_OBJECT_QUOTA ? "quota" :
				    type == NFT_OBJECT_LIMIT ? "limit" :
							       "object";
}

static void read_expression(struct reading *r, const struct nlattr *nest)
{
	expression_fields fields = { 0 };
	const struct nlattr *data;
	const char *name = parse_expression(nest, &data, fields);
	struct rule_run *run = &r->run;
	struct nft_verdict verdict;

	if (streq(name, "immediate") && nft_verdict_of(fields[NFTA_IMMEDIATE_DATA], &verdict))
		read_verdict(r, verdict.code, verdict.chain);
	else if (streq(name, "lookup"))
		read_lookup(r, fields);
	else if (streq(name, "objref"))
		read_objref(r, fields);
	else if (streq(name, "match"))
		read_xt_match(run, data);
	else if (streq(name, "target"))
		read_xt_target(run, data);
	else if (streq(name, "counter"))
		run->counts = true;
	else if (streq(name, "log"))
		run->watches = name;
	else if (streq(name, "reject"))
		run->drops = true;
	else if (streq(name, "notrack"))
		rule_act(run);
	else if (!read_data_expression(run, &r->registers, name, fields))
		run->per_packet = name;
}

/* Why the rule, as far as it was read, needs each packet; or NULL. */
static const char *cause_of(const struct rule_run *run)
{
	if (run->per_packet)
		return run->per_packet;
	/* A connection whose every packet is dropped gets no lease. */
	if (run->drops)
		return run->varies;
	if (run->watches)
		return run->watches;
	return run->counts && !run->acts ? "counter" : NULL;
}

static const char *family_name(uint8_t family)
{
	if (family == NFPROTO_IPV4 || family == NFPROTO_IPV6)
		return family == NFPROTO_IPV4 ? "ip" : "ip6";
	return family == NFPROTO_INET ? "inet" : "netdev";
}

static void report(const struct table *table, const char *chain, uint64_t handle, const char *cause,
		   const struct scopes *scopes)
{
	struct slow_rule rule = { .family = family_name(table->name.family), .handle = handle };

	copy_printable(rule.table, sizeof(rule.table), table->name.table);
	copy_printable(rule.chain, sizeof(rule.chain), chain);
	copy_printable(rule.cause, sizeof(rule.cause), cause);
	for (size_t i = 0; i < scopes->count; i++)
		judgement_add(table->judgement, &rule, &scopes->list[i]);
}

/* In the result, .decides is for every packet, and .may_return for any. */
static struct effect run_rule(struct table *table, const char *chain, const struct nft_rule *rule,
			      const struct gwnat_scope *scope)
{
	/* Not zeroed whole, as most of it is room for scopes. */
	struct reading r;
	const struct nlattr *nest;
	const char *cause;

	r.table = table;
	r.effect = (struct effect){ 0 };
	r.registers.varying_load = "register";
	cells_forget(r.registers.cells, ARRAY_SIZE(r.registers.cells), false);
	rule_begin(&r.run, table->setting, scope);
	mnl_attr_for_each_nested(nest, rule->expressions)
		if (!r.run.never && !r.run.per_packet && !r.run.drops)
			read_expression(&r, nest);

	cause = cause_of(&r.run);
	if (cause)
		report(table, chain, rule->handle, cause, &r.run.scopes);
	if (r.run.per_packet)
		return (struct effect){ .may_return = true };
	r.effect.decides = (r.effect.decides || r.run.drops) && !r.run.conditional;
	return r.effect;
}

static bool run_rules(struct table *table, const char *name, const struct nft_rules *rules,
		      const struct gwnat_scope *scope)
{
	bool may_return = false;

	for (size_t i = 0; i < rules->count; i++) {
		struct effect effect = run_rule(table, name, &rules->list[i], scope);

		may_return |= effect.may_return;
		if (effect.decides)
			return may_return;
	}
	return true;
}

/* What to run @chain for, so that @scope is covered; false if an earlier run has done that. */
static bool next_visit(struct chain *chain, const struct gwnat_scope *scope,
		       struct gwnat_scope *visit)
{
	struct scopes *visited = &chain->visited;

	for (size_t i = 0; i < visited->count; i++)
		if (scope_contains(&visited->list[i], scope))
			return false;
	*visit = visited->count < GWNAT_SCOPES_MAX - 1 ? *scope : scope_of_kinds(scope->kinds);
	visited->list[visited->count++] = *visit;
	return true;
}

/* Returns whether a packet may come back from it. */
static bool run_chain(struct table *table, const char *name, const struct scopes *scopes)
{
	struct gwnat_scope visit;
	struct chain *chain;

	if (!scopes->count || table->error)
		return true;
	/* The kernel allows no more, so the chains that were read are of different commits. */
	if (table->depth > JUMP_DEPTH_MAX) {
		table->error = -EINTR;
		return true;
	}
	chain = chain_named(table, name);
	if (chain->setting != table->setting) {
		chain->setting = table->setting;
		chain->visited.count = 0;
		chain->may_return = false;
	}
	table->depth++;
	for (size_t i = 0; i < scopes->count; i++)
		if (next_visit(chain, &scopes->list[i], &visit))
			chain->may_return |= run_rules(table, name, &chain->rules, &visit);
	table->depth--;
	return chain->may_return;
}

/* The module's own hook has the last priority, but a tie may put it first. */
static bool is_late_ingress(const struct nft_base_chain *base)
{
	return base->priority == INT32_MAX &&
	       ((base->family == NFPROTO_NETDEV && base->hook == NF_NETDEV_INGRESS) ||
		(base->family == NFPROTO_INET && base->hook == INET_INGRESS));
}

/* The kinds of connection whose fast packets skip it. */
static uint32_t kinds_skipping(const struct nft_base_chain *base)
{
	if (is_late_ingress(base))
		return KINDS_ALL;
	if (base->translates ||
	    (base->hook != NF_INET_PRE_ROUTING && base->hook != NF_INET_FORWARD &&
	     base->hook != NF_INET_POST_ROUTING))
		return 0;
	if (base->family == NFPROTO_IPV4 || base->family == NFPROTO_IPV6)
		return base->family == NFPROTO_IPV4 ? KINDS_IPV4 : KINDS_IPV6;
	return base->family == NFPROTO_INET ? KINDS_ALL : 0;
}

static void table_clear(struct table *table)
{
	struct nft_set *set;
	struct chain *chain;

	dict_for_each(chain, &table->chains) {
		nft_rules_clear(&chain->rules);
		free(chain);
	}
	dict_for_each(set, &table->sets) {
		nft_set_clear(set);
		free(set);
	}
	dict_free_keys(&table->chains);
	dict_free_keys(&table->sets);
	dict_free_keys(&table->written_sets);
}

static int judge_base_chain(struct judgement *judgement, struct netlink *nft,
			    const struct nft_base_chain *base)
{
	struct table table = { judgement, nft, .name = { base->family, base->table, base->name } };
	bool tracked = base->hook != NF_INET_PRE_ROUTING || base->priority > CONNTRACK_PRIORITY;
	struct setting settings[2 * GWNAT_KIND_IPV6_SHIFT];
	struct scopes all = { .count = 1 };

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		if (!(kinds_skipping(base) & BIT(i)))
			continue;
		settings[i] = (struct setting){ BIT(i), tracked };
		table.setting = &settings[i];
		all.list[0] = scope_of_kinds(BIT(i));
		/* Its interfaces are not those that the module's scopes name. */
		if (is_late_ingress(base))
			report(&table, base->name, 0, "ingress at the last priority", &all);
		else
			run_chain(&table, base->name, &all);
	}
	table_clear(&table);
	return table.error;
}

int judge_nftables(struct judgement *judgement, struct netlink *nft)
{
	struct nft_base_chains bases;
	int error = nft_read_base_chains(nft, &bases);

	for (size_t i = 0; !error && i < bases.count; i++)
		error = judge_base_chain(judgement, nft, &bases.list[i]);
	free(bases.list);
	/* What has gone in mid-reading went with a commit. */
	return error == -ENOENT ? -EINTR : error;
}
