// SPDX-License-Identifier: GPL-2.0
/* A link comes up in a burst of events. */
#include "gwnatd/apply/reconcile.h"

#include "base/log.h"
#include "gwnatd/apply/accounting.h"
#include "gwnatd/apply/fastpath.h"
#include "gwnatd/apply/guard.h"
#include "gwnatd/apply/routes.h"
#include "gwnatd/apply/rp_filter.h"
#include "gwnatd/counters/collect.h"
#include "model/coverage.h"
#include "model/zone.h"
#include "netlink/nft_commit.h"
#include "ruleset/compare.h"
#include "ruleset/names.h"

#define BURST_USEC 20000
#define COMES_IN_BURSTS (STALE_ADDRESSES | STALE_ROUTES | STALE_FORWARDING | STALE_QUEUES)
/* Spaces out the repairs if another program keeps undoing them. */
#define REPAIR_INTERVAL_USEC 50000

uint64_t kernel_patience(const struct kernel *kernel)
{
	unsigned int stale = kernel->watchers.stale & ~STALE_DEFAULT_ROUTES;

	if ((stale & STALE_TABLE) && boot_time() < kernel->repaired_at + REPAIR_INTERVAL_USEC)
		return REPAIR_INTERVAL_USEC;
	return stale & ~COMES_IN_BURSTS ? 0 : BURST_USEC;
}

bool kernel_is_settled(const struct kernel *kernel)
{
	return !kernel->forwarding.awaited_pass;
}

int kernel_collect_counters(struct kernel *kernel)
{
	return counters_collect(kernel->counters, kernel->host, kernel->installed.rules->model,
				kernel->installed.rules);
}

int kernel_forget_attempts(struct kernel *kernel)
{
	int error = nft_flush_sets(&kernel->host->nft, kernel->installed.rules, SET_ATTEMPTS);

	/* That was a commit, so the module needs a new approval. */
	watchers_mark(&kernel->watchers, STALE_OTHER_RULES);
	return error;
}

/* What it finds stays marked, since the transaction may yet be refused. */
static void read_host(struct kernel *kernel)
{
	const struct model *installed = kernel->installed.model;
	unsigned int *stale = &kernel->watchers.stale;

	watchers_poll(&kernel->watchers);
	if ((*stale & STALE_ADDRESSES) && host_read_links(kernel->host))
		*stale |= STALE_RULES;
	if ((*stale & STALE_ADDRESSES) && host_read_addresses(kernel->host) && installed &&
	    (model_forwards_ports(installed) || model_forwards(installed, AF_INET6)))
		*stale |= STALE_RULES;
	if ((*stale & STALE_DEFAULT_ROUTES) && host_read_default_routes(kernel->host))
		*stale |= STALE_RULES;
	if ((*stale & STALE_FORWARDING) && host_read_forwarding(kernel->host))
		*stale |= STALE_RULES;
	if (*stale & STALE_MODULE) {
		host_find_module(kernel->host);
		*stale = (*stale & ~STALE_MODULE) | STALE_RULES;
	}
}

struct goal kernel_prepare(struct kernel *kernel, const struct model *model,
			   const struct supplement *supplement, bool supplement_differs)
{
	const struct compiled *installed = &kernel->installed;
	struct goal goal = { .new_model =
				     !installed->model || !model_same(model, installed->model) };
	struct compile_options options = installed->options;

	read_host(kernel);
	if (!goal.new_model && !supplement_differs &&
	    !(kernel->watchers.stale & (STALE_RULES | STALE_TABLE)))
		return goal;
	options.count_slow = !host_module_is_usable(kernel->host);
	options.supplement = supplement;
	options.learned = &kernel->dns->entries.learned;
	options.links = kernel->host->links;
	options.addresses = kernel->host->addresses;
	options.default_routes = kernel->host->default_routes;
	options.forwards_ipv6 = kernel->host->forwards_ipv6;
	options.killed = nodes_killed(&kernel->tracking->nodes, &options.killed_count);
	goal.compiled = compiled_from(model, &options);
	goal.rules_differ =
		!installed->rules || !ruleset_equal(goal.compiled.rules, installed->rules);
	return goal;
}

static int commit_table(struct kernel *kernel, struct goal *goal, enum flows_affected *affected,
			struct error *error)
{
	const struct compiled *old = &kernel->installed;
	bool damaged = kernel->watchers.stale & STALE_TABLE, replaced;
	struct compiled *next = &goal->compiled;

	if (damaged && old->rules) {
		log_warning("another program may have changed table inet %s; restoring it",
			    NFT_TABLE);
		kernel->repaired_at = boot_time();
	}
	/* The counts so far belong to the old zones, and would go with a table that is replaced. */
	counters_collect(kernel->counters, kernel->host, (old->rules ? old : next)->rules->model,
			 next->rules);
	if (table_commit(&kernel->host->nft, damaged ? NULL : old->rules, next, &replaced, error))
		return -1;
	approval_note_own_commit(&kernel->approval, next->rules);
	if (replaced)
		counters_note_new_table(kernel->counters);
	*affected = replaced || !old->model || masquerades_more(old->model, next->model) ?
			    AFFECTS_AT_ONCE :
			    AFFECTS_FLOWS;
	return 0;
}

static void apply_routes(struct kernel *kernel, const struct model *before, bool stale)
{
	const struct object *routes = model_routes(kernel->installed.rules->model);

	if (before && routes == model_routes(before) && !(stale && routes->items.count))
		return;
	json_decref(kernel->waiting_routes);
	pinger_follow(&kernel->pinger, routes);
	kernel->waiting_routes = routes_apply(&kernel->host->rtnl, routes, &kernel->pinger);
}

/* Nothing here can fail in a way that the table's change should be undone for. */
static void apply_rest(struct kernel *kernel, const struct goal *goal, const struct model *before,
		       unsigned int stale)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the first goal always has rules */
	const struct model *model = kernel->installed.rules->model;
	struct host *host = kernel->host;

	if (goal->new_model || !host->module.attached)
		fastpath_configure(host, model);
	if (goal->rules_differ || (stale & (STALE_ADDRESSES | STALE_RULES)))
		guard_apply(host, &kernel->installed);
	if (goal->new_model ||
	    (stale & (STALE_TABLE | STALE_RULES | STALE_OTHER_RULES | STALE_APPROVAL)))
		approval_apply(&kernel->approval, stale & STALE_OTHER_RULES);
	/* The table must count what the module now does not. */
	if (kernel->installed.options.count_slow == host_module_is_usable(host))
		watchers_mark(&kernel->watchers, STALE_RULES);
	apply_routes(kernel, before, stale & STALE_ROUTES);
	if (before != model || (stale & STALE_ROUTES)) {
		return_paths_apply(&kernel->return_paths, host, model);
		locator_reset(&kernel->tracking->locator, model);
	}
	if (before != model || (stale & (STALE_ADDRESSES | STALE_QUEUES)))
		shaping_apply(&kernel->shaping, host, &kernel->watchers, model);
	if (stale & STALE_ADDRESSES)
		shares_apply(&kernel->shares);
}

static void keep_sysctls(struct kernel *kernel, const struct model *before)
{
	watchers_forget_sysctls(&kernel->watchers);
	accounting_apply(kernel->tracking, kernel->sysctls, &kernel->watchers, before,
			 kernel->installed.rules->model);
	forwarding_keep_routers(&kernel->forwarding);
	rp_filter_apply(&kernel->loosened, &kernel->pinger, &kernel->return_paths, kernel->sysctls);
}

int reconcile(struct kernel *kernel, struct goal *goal, struct error *error)
{
	unsigned int stale = kernel->watchers.stale;
	const struct model *before =
		kernel->installed.rules ? kernel->installed.rules->model : NULL;
	enum flows_affected affected = stale & STALE_ROUTES ? AFFECTS_FLOWS : AFFECTS_NO_FLOW;
	struct compiled old = { 0 };

	if (goal->goes_back && goal->new_model)
		forwarding_take_back(&kernel->forwarding, goal->compiled.model);
	if ((goal->rules_differ || (stale & STALE_TABLE)) &&
	    commit_table(kernel, goal, &affected, error))
		return -1;
	kernel->watchers.stale = 0;
	if (goal->compiled.rules) {
		old = kernel->installed;
		kernel->installed = goal->compiled;
		goal->compiled = (struct compiled){ 0 };
		dns_watch_configure(kernel->dns, kernel->installed.rules);
	}
	if (goal->cut_off.count) {
		flow_judge_cut_off(&kernel->forwarding.judge, &goal->cut_off);
		affected = AFFECTS_AT_ONCE;
	}
	apply_rest(kernel, goal, before, stale);
	goal->awaits_walk = forwarding_apply(&kernel->forwarding, affected);
	if (goal->new_model || (stale & (STALE_SYSCTLS | STALE_DEFAULT_ROUTES)))
		keep_sysctls(kernel, before);
	if (old.rules && goal->rules_differ) {
		flow_judge_remember(&kernel->forwarding.judge, old.rules);
		old.rules = NULL;
	}
	compiled_clear(&old);
	return 0;
}

int kernel_open(struct kernel *kernel, sd_event *loop, struct error *error)
{
	struct walker *walker = &kernel->tracking->walker;

	kernel->forwarding = (struct forwarding){ .host = kernel->host,
						  .watchers = &kernel->watchers,
						  .sysctls = kernel->sysctls,
						  .installed = &kernel->installed };
	forwarding_init(&kernel->forwarding, loop, walker);
	kernel->forwarding.judge.return_paths = &kernel->return_paths;
	pinger_init(&kernel->pinger, loop, kernel->host, &kernel->watchers);
	shares_init(&kernel->shares, loop, kernel->host, &kernel->installed, walker);
	approval_init(&kernel->approval, loop, kernel->host, &kernel->watchers);
	return watchers_open(&kernel->watchers, loop, &kernel->host->nft, error);
}

void kernel_close(struct kernel *kernel)
{
	if (kernel->installed.rules) {
		kernel_collect_counters(kernel);
		counters_save(kernel->counters);
	}
	watchers_close(&kernel->watchers);
	approval_uninit(&kernel->approval);
	shares_uninit(&kernel->shares);
	forwarding_uninit(&kernel->forwarding);
	pinger_uninit(&kernel->pinger);
	shaping_uninit(&kernel->shaping);
	free(kernel->loosened.list);
	json_decref(kernel->waiting_routes);
	compiled_clear(&kernel->installed);
}
