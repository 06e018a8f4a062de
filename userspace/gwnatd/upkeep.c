// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/upkeep.h"

#include <sys/param.h>

#include "base/log.h"
#include "config/parse.h"
#include "foreign/legacy.h"
#include "gwnatd/store/supplement_files.h"
#include "state/expiry.h"

#define RETRY_USEC USEC_PER_SECOND
/* Somebody may set the clock. */
#define CLOCK_CHECK_USEC (60 * USEC_PER_SECOND)

static void note_failure(struct gateway *gateway, const char *what, const struct error *error)
{
	if (!gateway->kernel_error)
		log_error("%s: %s", what, error->message);
	free(gateway->kernel_error);
	gateway->kernel_error =
		xasprintf("%s: %s; gwnatd tries again each second", what, error->message);
}

static void on_deadline(void *context)
{
	struct gateway *gateway = context;
	struct state next = state_copy(&gateway->state);
	struct transaction expiry = { .next = &next, .file = FILE_KEEP, .goes_back = true };
	uint64_t revert_at = gateway->state.revert_at;
	struct error error = { 0 };

	state_expire(&next, boot_time());
	if (transaction_run(gateway, &expiry, &error)) {
		note_failure(gateway, "cannot end a timed change", &error);
		timer_within(&gateway->deadline, RETRY_USEC);
	} else if (gateway->state.revert_at == revert_at) {
		log_info("a change with --timeout has ended");
	} else {
		log_info("reverted a change that was not confirmed");
	}
}

static void on_expiry(void *context)
{
	struct gateway *gateway = context;
	uint64_t due = supplement_next_expiry(&gateway->supplement) * USEC_PER_SECOND;
	uint64_t now = clock_usec(CLOCK_REALTIME);
	struct error error = { 0 };
	struct supplement next;

	if (due > now)
		timer_within(&gateway->expiry, MIN(due - now, CLOCK_CHECK_USEC));
	if (!due || due > now)
		return;
	next = supplement_copy(&gateway->supplement);
	supplement_expire(&next, (json_int_t)(now / USEC_PER_SECOND));
	if (transaction_run(gateway,
			    &(struct transaction){ .supplement = &next, .file = FILE_KEEP },
			    &error)) {
		note_failure(gateway, "cannot end a grant or a block", &error);
		timer_within(&gateway->expiry, RETRY_USEC);
	} else {
		log_info("the time of a grant or a block has run out");
	}
}

static void resume_waiters(struct gateway *gateway)
{
	struct settle_waiter *waiter;

	while ((waiter = STAILQ_FIRST(&gateway->waiters))) {
		STAILQ_REMOVE_HEAD(&gateway->waiters, link);
		waiter->resume(waiter);
	}
}

static void refresh(struct gateway *gateway)
{
	struct error error = { 0 };

	if (!gateway->kernel->watchers.stale ||
	    !transaction_run(gateway, &(struct transaction){ .file = FILE_KEEP }, &error))
		return;
	note_failure(gateway, "the kernel does not match the configuration", &error);
	timer_set(&gateway->stale, boot_time() + RETRY_USEC);
}

static void on_stale(void *context)
{
	struct gateway *gateway = context;

	refresh(gateway);
	if (kernel_is_settled(gateway->kernel) || gateway->kernel_error)
		resume_waiters(gateway);
}

static void on_mark(void *context)
{
	struct gateway *gateway = context;

	timer_within(&gateway->stale, kernel_patience(gateway->kernel));
}

void gateway_catch_up(struct gateway *gateway)
{
	watchers_poll(&gateway->kernel->watchers);
	/* Legacy iptables announces nothing. */
	if (gateway->kernel->approval.whole.unannounced || legacy_is_present())
		watchers_mark(&gateway->kernel->watchers, STALE_APPROVAL);
	refresh(gateway);
}

void gateway_await(struct gateway *gateway, struct settle_waiter *waiter)
{
	STAILQ_INSERT_TAIL(&gateway->waiters, waiter, link);
}

void gateway_init(struct gateway *gateway, sd_event *loop, struct store *store,
		  struct kernel *kernel)
{
	*gateway = (struct gateway){ .store = store, .kernel = kernel, .stock = config_stock() };
	STAILQ_INIT(&gateway->waiters);
	timer_init(&gateway->deadline, loop, on_deadline, gateway);
	gateway->supplement = supplement_load(store);
	timer_init(&gateway->expiry, loop, on_expiry, gateway);
	timer_init(&gateway->stale, loop, on_stale, gateway);
	kernel->watchers.notify = on_mark;
	kernel->watchers.context = gateway;
}

void gateway_uninit(struct gateway *gateway)
{
	resume_waiters(gateway);
	gateway->kernel->watchers.notify = NULL;
	timer_uninit(&gateway->deadline);
	timer_uninit(&gateway->expiry);
	timer_uninit(&gateway->stale);
	supplement_clear(&gateway->supplement);
	state_clear(&gateway->state);
	model_free(gateway->stock);
	free(gateway->degraded);
	free(gateway->faulty_text);
	free(gateway->kernel_error);
}
