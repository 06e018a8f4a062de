// SPDX-License-Identifier: GPL-2.0
/* For changes that come without an event: legacy iptables, and a new hook. */
#include "gwnatd/apply/approval.h"

#include "foreign/legacy.h"
#include "foreign/nftables.h"
#include "netlink/nft_read.h"
#include "ruleset/per_packet.h"

#define CHECK_USEC 1000000
#define LEGACY_CHECK_USEC 250000
/* How long the module goes on granting leases if those checks stop. */
#define LEGACY_VALID_MS 1000

static void judge_others(struct approval *approval)
{
	const struct gwnat_scope all = scope_of_kinds(KINDS_ALL);
	struct judgement *judgement = &approval->of_nftables;
	int error;

	*judgement = (struct judgement){ 0 };
	error = judge_nftables(judgement, &approval->host->nft);
	if (!error)
		return;
	approval->generation = 0;
	judgement_add(judgement,
		      &(struct slow_rule){ "inet", "?", "?", .cause = "could not be read" }, &all);
}

void approval_apply(struct approval *approval, bool foreign_commit)
{
	struct module *module = &approval->host->module;
	struct judgement *whole = &approval->whole;
	uint32_t generation = 0;
	uint64_t ruleset = 0;

	/* First, so that the module refuses a judgement that any later commit has overtaken. */
	if (module->attached)
		module_read_ruleset(module, &ruleset);
	nft_read_generation(&approval->host->nft, &generation);
	if (foreign_commit || !generation || generation != approval->generation) {
		approval->generation = generation;
		judge_others(approval);
	}
	*whole = approval->of_nftables;
	judge_legacy(whole);
	for (size_t i = 0; i < approval->own.count; i++)
		scopes_add(&whole->slow, &approval->own.list[i]);
	if (module->attached && !module_approve(module, ruleset, &whole->slow,
						whole->unannounced ? LEGACY_VALID_MS : 0))
		approval->ruleset = ruleset;
	if (module->attached)
		timer_within(&approval->check, whole->unannounced ? LEGACY_CHECK_USEC : CHECK_USEC);
}

void approval_note_own_commit(struct approval *approval, const struct ruleset *own)
{
	find_per_packet_scopes(&approval->own, own);
	if (approval->generation)
		approval->generation++;
}

static void on_check(void *context)
{
	struct approval *approval = context;
	struct module *module = &approval->host->module;
	uint64_t ruleset;

	if (!module->attached || module_read_ruleset(module, &ruleset))
		return;
	if (ruleset != approval->ruleset)
		watchers_mark(approval->watchers, STALE_OTHER_RULES);
	else if (approval->whole.unannounced || !approval->generation)
		watchers_mark(approval->watchers, STALE_APPROVAL);
	timer_within(&approval->check, CHECK_USEC);
}

void approval_init(struct approval *approval, sd_event *loop, struct host *host,
		   struct watchers *watchers)
{
	approval->host = host;
	approval->watchers = watchers;
	timer_init(&approval->check, loop, on_check, approval);
}

void approval_uninit(struct approval *approval)
{
	timer_uninit(&approval->check);
}
