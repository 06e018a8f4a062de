// SPDX-License-Identifier: GPL-2.0
#include "foreign/rule.h"

void rule_begin(struct rule_run *run, const struct setting *setting,
		const struct gwnat_scope *scope)
{
	memset(run, 0, offsetof(struct rule_run, scopes.list));
	run->setting = setting;
	run->scopes.list[run->scopes.count++] = *scope;
}

void rule_match(struct rule_run *run, enum match match, const struct scopes *narrowed,
		const char *what)
{
	if (match == MATCH_ALWAYS)
		return;
	/* What stands before a match has seen packets that the rule does nothing to. */
	if (run->watches || run->counts) {
		run->per_packet = run->watches ? run->watches : "counter";
		return;
	}
	run->never = match == MATCH_NEVER;
	run->conditional = true;
	if (match == MATCH_BY_PACKET && !run->varies)
		run->varies = what;
	if (narrowed) {
		run->scopes.count = narrowed->count;
		memcpy(run->scopes.list, narrowed->list, narrowed->count * sizeof(*narrowed->list));
	}
}

void rule_match_range(struct rule_run *run, const struct cell *cells, const uint8_t *first,
		      const uint8_t *last, size_t length, bool inverted, const char *what)
{
	enum match match = memcmp(first, last, length) != 0 ?
				   cells_within(cells, first, last, length) :
				   cells_equal(cells, first, length);
	struct scopes narrowed;

	narrowed.count = 0;
	(inverted ? scopes_where_not : scopes_where)(&narrowed, &run->scopes, cells, first, last,
						     length);
	rule_match(run, inverted ? match_inverted(match) : match, &narrowed, what);
}

void rule_act(struct rule_run *run)
{
	run->acts = true;
	if (run->varies)
		run->per_packet = run->varies;
}
