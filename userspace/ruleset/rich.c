// SPDX-License-Identifier: GPL-2.0
/* From a rich rule to its rules: for each way of matching it, a log, an audit and an action. */
#include "ruleset/rich.h"

#include <netinet/in.h>

#include "ruleset/allow.h"
#include "ruleset/bindings.h"
#include "ruleset/deny.h"
#include "ruleset/dnat.h"
#include "ruleset/ha.h"
#include "ruleset/learned_sets.h"
#include "ruleset/rule.h"

void match_address(struct compiler *c, struct rule *part, enum side side,
		   const struct rich_address *address, int family)
{
	if (address->prefix.family) {
		match_prefix(part, side, &address->prefix)->negated = address->negated;
	} else if (address->set[0]) {
		const struct object *set = model_find(c->model, OBJECT_SET, address->set);
		int declared = object_number(set, ITEM_FAMILY);

		if (declared && declared != family)
			part->impossible = true;
		else
			match_set(part, address_field(side, family), address_set(c, set, family))
				->negated = address->negated;
	}
}

struct narrowing {
	struct matches *matches;
	const struct rule *common;
};

static void add_opening(const struct opening *opening, void *context)
{
	const struct narrowing *narrowing = context;
	struct rule *part;

	if (item_is_helper(opening->item))
		return;
	part = matches_add(narrowing->matches);
	rule_extend(part, narrowing->common);
	match_opening(part, opening);
}

static void match_element(struct rule *part, const struct rich_rule *rich, int family)
{
	switch (rich->element) {
	case RICH_PORT:
		match_ports(part, SIDE_DESTINATION, &rich->ports);
		break;
	case RICH_SOURCE_PORT:
		match_ports(part, SIDE_SOURCE, &rich->ports);
		break;
	case RICH_PROTOCOL:
		match_protocol(part, rich->protocol);
		break;
	case RICH_ICMP_BLOCK:
	case RICH_ICMP_TYPE:
		match_icmp(part, family, rich->icmp);
		break;
	case RICH_FORWARD_PORT:
		match_ports(part, SIDE_DESTINATION, &rich->forward.ports);
		break;
	default:
		break;
	}
}

static void add_ends(struct compiler *c, struct matches *ends, const struct rich_rule *rich,
		     int family)
{
	const struct object *set = model_find(c->model, OBJECT_SET, rich->destination.set);
	const struct set *learned = set ? learned_set(c, set, family) : NULL;
	struct rule *part = matches_add(ends);

	if (family)
		match_family(part, family);
	match_address(c, part, SIDE_SOURCE, &rich->source, family);
	match_address(c, part, SIDE_DESTINATION, &rich->destination, family);
	if (learned && !rich->destination.negated) {
		part = matches_add(ends);
		match_family(part, family);
		match_address(c, part, SIDE_SOURCE, &rich->source, family);
	}
	if (learned)
		match_set(part, learned->key, learned)->negated = rich->destination.negated;
}

/* All but the element. A part has no family if the rule is the same for both. */
static struct matches match_ends(struct compiler *c, const struct rich_rule *rich)
{
	bool differs = rich->source.set[0] || rich->destination.set[0] ||
		       rich->element == RICH_ICMP_BLOCK || rich->element == RICH_ICMP_TYPE;
	struct matches ends = { 0 };

	add_ends(c, &ends, rich, rich->family || !differs ? rich->family : AF_INET);
	if (!rich->family && differs)
		add_ends(c, &ends, rich, AF_INET6);
	return ends;
}

void matches_add_rich(struct compiler *c, struct matches *matches, const struct rich_rule *rich)
{
	struct matches ends = match_ends(c, rich);

	for (const struct rule *end = ends.parts; end < ends.parts + ends.count; end++) {
		if (rich->element == RICH_SERVICE) {
			visit_openings(c->model,
				       model_find(c->model, OBJECT_SERVICE, rich->service),
				       add_opening, &(struct narrowing){ matches, end });
		} else {
			struct rule *part = matches_add(matches);

			rule_extend(part, end);
			match_element(part, rich, end->family);
		}
	}
	matches_free(&ends);
}

static int order_of(const struct rich_rule *rich, enum stage stage)
{
	if (!rich->priority)
		return stage;
	return rich->priority < 0 ? rich->priority : STAGE_ALLOW + rich->priority;
}

struct helping {
	const struct scope *scope;
	const struct rule *common;
	int order;
};

static void add_helper(const struct opening *opening, void *context)
{
	const struct helping *helping = context;

	if (item_is_helper(opening->item))
		compile_helper(helping->scope, helping->common, helping->order, opening);
}

static void compile_helpers(const struct scope *scope, const struct rich_rule *rich)
{
	struct compiler *c = scope->compiler;
	struct matches ends = match_ends(c, rich);

	for (size_t i = 0; i < ends.count; i++)
		visit_openings(
			c->model, model_find(c->model, OBJECT_SERVICE, rich->service), add_helper,
			&(struct helping){ scope, &ends.parts[i], order_of(rich, STAGE_DENY) });
	matches_free(&ends);
}

static void compile_log(const struct scope *scope, const struct rich_rule *rich,
			const struct rule *part, const struct rich_log *log)
{
	struct rule *r;

	if (!log->kind)
		return;
	r = rule_add_matching(scope->chain, order_of(rich, STAGE_LOG), part);
	match_rate(r, &log->limit);
	then_log(r, log);
}

static void compile_action(const struct scope *scope, const struct rich_rule *rich,
			   const struct rule *part)
{
	bool denies = rich->action == RICH_REJECT || rich->action == RICH_DROP;
	struct rule *r = rule_add_matching(scope->chain,
					   order_of(rich, denies ? STAGE_DENY : STAGE_ALLOW), part);

	if (rich->reject && rich->reject->code < 0)
		match_protocol(r, IPPROTO_TCP);
	match_rate(r, &rich->limit);
	if (rich->action == RICH_ACCEPT)
		then_accept(r);
	else if (rich->action == RICH_DROP)
		deny_by_drop(scope->compiler, r);
	else if (rich->action == RICH_REJECT)
		deny_with(scope->compiler, r, rich->reject);
	else
		then_assign(r, FIELD_MARK, rich->mark_kept, rich->mark);
}

static void compile_effect(const struct scope *scope, const struct rich_rule *rich,
			   const struct rule *part)
{
	int order = order_of(rich, rich->element == RICH_ICMP_BLOCK ? STAGE_DENY : STAGE_ALLOW);

	if (rich->action)
		compile_action(scope, rich, part);
	else if (rich->element == RICH_ICMP_BLOCK)
		deny_by_reject(scope->compiler, rule_add_matching(scope->chain, order, part));
	else if (rich->element == RICH_MASQUERADE)
		compile_masquerade(scope->compiler, rule_add_matching(scope->chain, order, part));
	else if (rich->element == RICH_FORWARD_PORT)
		then_forward_port(scope, rule_add_matching(scope->chain, order, part),
				  &rich->forward);
}

static bool belongs_at(const struct scope *scope, const struct rich_rule *rich)
{
	if (rich->action == RICH_MARK)
		return scope->hook == HOOK_MARK;
	if (rich->element == RICH_MASQUERADE)
		return scope->hook == HOOK_SNAT;
	if (rich->element == RICH_FORWARD_PORT)
		return scope_redirects(scope);
	if (rich->element == RICH_MSS_CLAMP && scope->object->kind == OBJECT_ZONE)
		return scope->hook == HOOK_FORWARD;
	return scope_filters(scope);
}

void compile_rich_rules(const struct scope *scope)
{
	const struct item *item;

	object_for_each(item, scope->object, ITEM_RULE) {
		const struct rich_rule *rich = item->value.detail;
		struct matches matches = { 0 };

		if (!belongs_at(scope, rich))
			continue;
		scope->chain->origin.item = item;
		if (rich->element == RICH_SERVICE && rich->action == RICH_ACCEPT)
			compile_helpers(scope, rich);
		matches_add_rich(scope->compiler, &matches, rich);
		for (size_t i = 0; i < matches.count; i++) {
			compile_log(scope, rich, &matches.parts[i], &rich->log);
			compile_log(scope, rich, &matches.parts[i], &rich->audit);
			compile_effect(scope, rich, &matches.parts[i]);
		}
		matches_free(&matches);
	}
}

static bool comes_before_port_forward(const struct rich_rule *rich)
{
	return rich->priority <= 0 && rich->action != RICH_MARK && rich->element < RICH_ICMP_BLOCK;
}

void compile_rich_screening(const struct scope *scope)
{
	const struct item *item;
	bool matters = false;

	object_for_each(item, scope->object, ITEM_RULE) {
		const struct rich_rule *rich = item->value.detail;

		matters |= comes_before_port_forward(rich) &&
			   (rich->action != RICH_ACCEPT || rich->log.kind || rich->audit.kind);
	}
	object_for_each(item, scope->object, ITEM_RULE) {
		const struct rich_rule *rich = item->value.detail;
		struct matches matches = { 0 };

		if (!matters || !comes_before_port_forward(rich))
			continue;
		scope->chain->origin.item = item;
		matches_add_rich(scope->compiler, &matches, rich);
		for (const struct rule *part = matches.parts; part < matches.parts + matches.count;
		     part++) {
			compile_log(scope, rich, part, &rich->log);
			compile_log(scope, rich, part, &rich->audit);
			if (rich->action == RICH_ACCEPT && rich->priority < 0) {
				struct rule *r =
					rule_add_matching(scope->chain, rich->priority, part);

				match_rate(r, &rich->limit);
				then_verdict(r, (struct verdict){ VERDICT_RETURN, NULL });
			} else if (rich->action && rich->action != RICH_ACCEPT) {
				compile_action(scope, rich, part);
			}
		}
		matches_free(&matches);
	}
}
