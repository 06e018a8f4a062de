// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/transaction.h"

#include "gwnatd/advice/change/cut_ports.h"
#include "gwnatd/advice/change/dead_bindings.h"
#include "gwnatd/advice/change/expectations.h"
#include "gwnatd/advice/change/new_blocks.h"
#include "gwnatd/advice/change/new_routes.h"
#include "gwnatd/advice/change/pitfalls.h"
#include "gwnatd/advice/change/taken_uplinks.h"
#include "gwnatd/advice/change/ways_out.h"
#include "gwnatd/advice/plan/plan.h"
#include "gwnatd/store/replace.h"
#include "gwnatd/store/supplement_files.h"
#include "lookup/complete.h"
#include "state/blocks.h"
#include "state/grants.h"
#include "state/snapshot.h"

/* Established traffic, loopback and ICMP pass in any zone whose target is the default. */
const char rescue_text[] = "[zone public]\n"
			   "service = ssh, dhcpv6-client\n"
			   "port = 68/udp\n";

struct work {
	struct gateway *gateway;
	struct transaction *transaction;
	const struct state *old, *next;
	struct error *error;

	struct supplement supplement;
	bool supplement_differs;
	struct goal goal;
	char *on_disk; /* the file's text, if the change concerns the file */
	bool writes_file;
	char *snapshot;
	struct staged_file staged_config, staged_snapshot;
};

struct facts gateway_facts(const struct gateway *gateway)
{
	const struct kernel *kernel = gateway->kernel;

	return (struct facts){
		.host = kernel->host,
		.stock = gateway->stock,
		.running = gateway->state.now.running,
		.supplement = &gateway->supplement,
		.dns = kernel->dns,
		.rules = kernel->installed.rules,
		.early_route_check = kernel->installed.options.early_route_check,
		.judgement = &kernel->approval.whole,
		.pinger = &kernel->pinger,
		.return_paths = &kernel->return_paths,
		.shaping = &kernel->shaping,
		.degraded = gateway->degraded,
		.versions = &gateway->store->versions,
		.expect = &gateway->store->expect,
	};
}

static bool is_as_found_faulty(const struct work *w)
{
	return w->gateway->faulty_text && streq(w->on_disk, w->gateway->faulty_text);
}

static int refuse_other_text(const struct work *w)
{
	const struct gateway *gateway = w->gateway;
	const char *path = gateway->store->config_path;

	if (w->old->revert_at && streq(w->on_disk, w->old->now.text))
		return fail_with(w->error, ERROR_CONFLICT,
				 "a reload awaits confirmation; run gwctl confirm or gwctl revert "
				 "first, or use --runtime");
	if (is_as_found_faulty(w)) {
		fail_with(w->error, ERROR_FILE_EDITED, "%.*s",
			  (int)strcspn(gateway->degraded, "\n"), gateway->degraded);
		return fail_with(
			w->error, ERROR_FILE_EDITED,
			"so %s is not in use, and takes no change; mend it and run gwctl reload "
			"(--runtime leaves the file alone)",
			path);
	}
	return fail_with(w->error, ERROR_FILE_EDITED,
			 "%s was edited since %s; gwctl diff shows how, and gwctl reload loads it "
			 "(--runtime leaves the file alone)",
			 path, gateway->degraded ? "gwnatd found it faulty" : "it was loaded");
}

/* Decides whether to write the file, and refuses to write over an edit. */
static int examine_file(struct work *w)
{
	const char *path = w->gateway->store->config_path;
	const struct state *old = w->old, *next = w->next;
	enum file_use use = w->transaction->file;
	bool due_now, due_later;

	if (use == FILE_KEEP)
		return 0;
	due_now = !streq(state_file_text(next), state_file_text(old));
	due_later = next->revert_at && !streq(next->now.text, old->now.text);
	if (use == FILE_EDIT && !due_now && !due_later)
		return 0;
	w->on_disk = file_read(path, w->error);
	if (!w->on_disk)
		return -1;
	if (use == FILE_LOAD)
		return 0;
	if (strlen(next->now.text) > FILE_SIZE_MAX)
		return fail_with(w->error, ERROR_FILE, "%s would pass the limit of %d MiB", path,
				 FILE_SIZE_MAX >> 20);

	w->writes_file = (due_now || !next->revert_at) && !streq(w->on_disk, state_file_text(next));
	if (streq(w->on_disk, state_file_text(old)) || streq(w->on_disk, next->now.text))
		return 0;
	if (w->transaction->replaces && streq(w->on_disk, w->transaction->replaces))
		return 0;
	if (use == FILE_REPLACE && is_as_found_faulty(w) && !next->revert_at)
		return 0;
	return refuse_other_text(w);
}

static int look_up(struct work *w)
{
	const struct transaction *transaction = w->transaction;
	bool must_succeed = transaction->file == FILE_KEEP;
	const struct lookup how = { .again = transaction->looks_up_again,
				    .keeps_unused = must_succeed,
				    .needs_good_files =
					    !must_succeed && !transaction->looks_up_again,
				    .stem = w->gateway->store->stem,
				    .warnings = transaction->warnings };

	if (!must_succeed && check_blocked_sets(w->supplement.blocks, w->old->now.running,
						w->next->now.running, w->error))
		return -1;
	return supplement_complete(&w->supplement, w->next, &how, w->error);
}

static bool is_change(const struct work *w)
{
	return !w->old->now.running || (w->goal.new_model && w->goal.rules_differ) ||
	       !state_equal(w->next, w->old) || (w->writes_file && *w->on_disk);
}

static int review(const struct work *w)
{
	const struct facts facts = gateway_facts(w->gateway);
	const struct review review = { &facts,
				       facts.running,
				       w->next->now.running,
				       w->goal.compiled.rules,
				       w->transaction->warnings,
				       w->transaction->notes ? w->transaction->notes :
							       w->transaction->warnings };

	if (w->transaction->file == FILE_KEEP || !w->goal.new_model)
		return 0;
	if (check_new_routes(&review, w->error) || check_shaped_uplinks(&review, w->error) ||
	    check_bindings(&review, w->transaction->file == FILE_EDIT, w->error))
		return -1;
	tell_of_ways_out(&review);
	warn_of_pitfalls(&review);
	warn_of_cut_ports(&review);
	return 0;
}

/* Holds the change to the site's expectations, and makes the plan of one that is only checked. */
static int foresee(const struct work *w)
{
	struct transaction *transaction = w->transaction;
	const struct facts facts = gateway_facts(w->gateway);
	const struct prospect prospect = { &facts, &w->old->now, &w->next->now, &w->supplement,
					   w->goal.compiled.rules };

	if (!transaction->changed)
		return 0;
	if (transaction->warnings && facts.rules && prospect.rules &&
	    check_new_blocks(&prospect, &w->goal.cut_off, &transaction->ssh_client,
			     transaction->warnings, w->error))
		return -1;
	if (transaction->heeds_expectations &&
	    check_expectations(&prospect, transaction->looks_up_again, transaction->warnings,
			       w->error))
		return -1;
	if (transaction->check_only) {
		transaction->plan = plan_of(&prospect);
		transaction->forecast = forecast_new(w->gateway->kernel, &w->goal);
	}
	return 0;
}

static struct revision revision_of(const struct work *w)
{
	return (struct revision){ w->old, w->next, &w->transaction->author };
}

static int stage(struct work *w)
{
	struct store *store = w->gateway->store;
	const char *text = state_file_text(w->next);
	const struct revision revision = revision_of(w);

	if (w->writes_file &&
	    file_stage(&w->staged_config, store->config_path, text, FILE_DURABLE, w->error))
		return fail_with(w->error, ERROR_FILE, "nothing changed; --runtime needs no file");
	if (snapshot_is_needed(w->next))
		w->snapshot = snapshot_encode(w->next, boot_id(), w->gateway->stock);
	if (w->snapshot && w->transaction->file != FILE_KEEP &&
	    file_stage(&w->staged_snapshot, store->kept[KEPT_SNAPSHOT].path, w->snapshot,
		       FILE_UNTIL_REBOOT, w->error))
		return -1;
	if ((w->old->now.text || !streq(text, rescue_text)) &&
	    versions_stage(&store->versions, &revision, w->writes_file, w->error))
		return -1;
	/* The disk took its time. Publishing checks again, but by then the rules have been in force. */
	if (w->writes_file)
		return check_unedited(store->config_path, w->on_disk, w->error);
	/* The file already holds what may yet be reverted. */
	if (w->next->revert_at && w->on_disk && !streq(w->on_disk, text))
		return store_mark_unconfirmed(store, w->on_disk, text, w->error);
	return 0;
}

static void roll_back(const struct work *w)
{
	struct kernel *kernel = w->gateway->kernel;
	struct goal goal = kernel_prepare(kernel, w->old->now.running, &w->gateway->supplement,
					  w->supplement_differs);

	goal.goes_back = true;
	if (reconcile(kernel, &goal, w->error))
		watchers_mark(&kernel->watchers, STALE_RULES);
	compiled_clear(&goal.compiled);
}

static void keep_snapshot(struct work *w)
{
	struct kept_file *kept = w->gateway->store->kept;

	/* Until the last good copy is written, a start with a faulty file has only this. */
	if (!w->snapshot && kept[KEPT_LAST_GOOD].failure)
		w->snapshot = snapshot_encode(w->next, boot_id(), w->gateway->stock);
	if (w->staged_snapshot.temporary)
		kept_file_publish(&kept[KEPT_SNAPSHOT], &w->staged_snapshot, w->snapshot);
	else if (w->snapshot)
		kept_file_write(&kept[KEPT_SNAPSHOT], w->snapshot);
	else
		kept_file_remove(&kept[KEPT_SNAPSHOT]);
}

static void adopt(struct work *w)
{
	struct gateway *gateway = w->gateway;
	const char *text = state_file_text(w->next);
	const struct revision revision = revision_of(w);
	struct state old = gateway->state;

	versions_commit(&gateway->store->versions, &revision);
	if (!streq(text, rescue_text) && (!old.now.text || !streq(text, state_file_text(&old))))
		store_keep_last_good(gateway->store, text);
	if (w->writes_file || (w->on_disk && streq(w->on_disk, text))) {
		store_trust(gateway->store);
		free(gateway->degraded);
		free(gateway->faulty_text);
		gateway->degraded = gateway->faulty_text = NULL;
	}
	keep_snapshot(w);
	gateway->state = *w->transaction->next;
	*w->transaction->next = old;
	timer_set(&gateway->deadline, state_next_deadline(&gateway->state));
}

static void adopt_supplement(struct work *w)
{
	struct gateway *gateway = w->gateway;
	struct supplement old = gateway->supplement;

	supplement_save(gateway->store, &old, &w->supplement);
	jobs_update(&gateway->kernel->tracking->jobs, w->supplement.grants);
	gateway->supplement = w->supplement;
	w->supplement = old;
	timer_within(&gateway->expiry, 0);
}

static void find_cut_off(struct work *w)
{
	const struct supplement *old = &w->gateway->supplement;
	const struct ruleset *before = w->gateway->kernel->installed.rules;
	const struct ruleset *after = w->goal.compiled.rules;

	grants_find_ended(old->grants, w->supplement.grants, &w->goal.cut_off);
	if (after)
		blocks_find_new(old->blocks, w->supplement.blocks, after->model, &w->goal.cut_off);
	if (before && after)
		blocks_find_gained(w->supplement.blocks, before->model, after->model,
				   &w->goal.cut_off);
}

static int run(struct work *w)
{
	struct transaction *transaction = w->transaction;
	struct gateway *gateway = w->gateway;
	bool moves;

	if (examine_file(w) || (transaction->next && look_up(w)))
		return -1;
	w->supplement_differs = !supplement_equal(&w->supplement, &gateway->supplement);
	w->goal = kernel_prepare(gateway->kernel, w->next->now.running, &w->supplement,
				 w->supplement_differs);
	find_cut_off(w);
	w->goal.goes_back = transaction->goes_back;
	transaction->changed =
		(w->supplement_differs && (transaction->supplement || w->goal.rules_differ)) ||
		(transaction->next && is_change(w));
	if (review(w) || foresee(w))
		return -1;
	if (transaction->check_only)
		return 0;

	moves = transaction->next && (transaction->changed || w->on_disk || w->goal.new_model);
	if ((moves && stage(w)) || reconcile(gateway->kernel, &w->goal, w->error))
		return -1;
	if (w->writes_file && replace_unless_edited(&w->staged_config, w->on_disk, w->error)) {
		roll_back(w);
		return -1;
	}
	if (moves)
		adopt(w);
	if (transaction->next || transaction->supplement)
		adopt_supplement(w);
	if (transaction->file != FILE_KEEP && w->goal.new_model)
		warn_of_unshaped(&gateway->kernel->shaping, transaction->warnings);
	free(gateway->kernel_error);
	gateway->kernel_error = NULL;
	transaction->unsettled = w->goal.awaits_walk;
	return 0;
}

int transaction_run(struct gateway *gateway, struct transaction *transaction, struct error *error)
{
	struct work w = {
		.gateway = gateway,
		.transaction = transaction,
		.old = &gateway->state,
		.next = transaction->next ? transaction->next : &gateway->state,
		.error = error,
		.supplement = transaction->supplement ? *transaction->supplement :
							supplement_copy(&gateway->supplement),
	};
	int result = run(&w);

	supplement_clear(&w.supplement);
	address_list_clear(&w.goal.cut_off);
	compiled_clear(&w.goal.compiled);
	versions_discard(&gateway->store->versions);
	file_discard(&w.staged_config);
	file_discard(&w.staged_snapshot);
	free(w.snapshot);
	free(w.on_disk);
	if (transaction->next)
		state_clear(transaction->next);
	return result;
}
