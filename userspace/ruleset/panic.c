// SPDX-License-Identifier: GPL-2.0
#include "ruleset/panic.h"

#include <netinet/in.h>
#include <linux/netfilter.h>

#include "ruleset/rule.h"

/* Before the raw table, and so before conntrack. */
#define PANIC_PRIORITY (-310)

static void drop_all(struct compiler *c, const char *name, unsigned int hook)
{
	struct chain *chain = chain_new(c->ruleset, "%s", name);

	chain->base = (struct attachment){ "filter", hook, PANIC_PRIORITY };
	chain->origin.note = NOTE_PANIC;
	then_drop(rule_add(chain));
}

/*
 * The commit ends every lease of the fast path, and no packet gets far enough to earn another.
 * A journey does not pass these chains, so that connections keep their entries for afterwards.
 */
void compile_panic(struct compiler *c)
{
	if (!object_number(model_settings(c->model), ITEM_PANIC))
		return;
	drop_all(c, "panic/in", NF_INET_PRE_ROUTING);
	drop_all(c, "panic/out", NF_INET_LOCAL_OUT);
}
