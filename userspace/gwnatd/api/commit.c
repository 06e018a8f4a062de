// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/commit.h"

#include "base/json.h"
#include "gwnatd/upkeep.h"

static uint64_t deadline_of(const struct request *request, const char *key)
{
	json_int_t seconds = json_count(request->json, key);

	return seconds ? boot_time() + seconds * USEC_PER_SECOND : 0;
}

struct change request_change(struct request *request)
{
	return (struct change){
		.runtime = json_flag(request->json, "runtime"),
		.permanent = json_flag(request->json, "permanent"),
		.timeout_at = deadline_of(request, "timeout"),
		.revert_at = deadline_of(request, "revert_after"),
		.stock = request->gateway->stock,
		.warnings = request->warnings,
	};
}

struct transaction request_transaction(struct request *request)
{
	json_t *notes = json_array();

	json_object_set_new(request->result, "notes", notes);
	return (struct transaction){ .author = request_author(request),
				     .ssh_client = request->ssh_client,
				     .check_only = json_flag(request->json, "check"),
				     .heeds_expectations = true,
				     .warnings = request->warnings,
				     .notes = notes };
}

static void on_settled(struct settle_waiter *waiter)
{
	request_finish(container_of(waiter, struct request, settle));
}

static void on_forecast(void *context, size_t count, int error)
{
	struct request *request = context;

	request_fail_census(request, error);
	json_object_set_new(json_object_get(request->result, "plan"), "connections",
			    json_integer((json_int_t)count));
	request_finish(request);
}

int request_report(struct request *request, const struct transaction *transaction)
{
	request->already = !transaction->changed;
	json_object_set_new(request->result, "changed", json_boolean(transaction->changed));
	if (transaction->changed && !transaction->check_only)
		request_log(request);
	if (transaction->plan)
		json_object_set_new(request->result, "plan", transaction->plan);
	if (transaction->forecast) {
		forecast_start(transaction->forecast, on_forecast, request);
		return REQUEST_PENDING;
	}
	if (!transaction->unsettled)
		return 0;
	request->settle.resume = on_settled;
	gateway_await(request->gateway, &request->settle);
	return REQUEST_PENDING;
}

int request_commit(struct request *request, struct state *next)
{
	struct transaction transaction = request_transaction(request);

	transaction.next = next;
	if (transaction_run(request->gateway, &transaction, &request->error))
		return -1;
	return request_report(request, &transaction);
}

int request_commit_supplement(struct request *request, struct supplement *next,
			      bool heeds_expectations)
{
	struct transaction transaction = request_transaction(request);

	transaction.supplement = next;
	transaction.file = FILE_KEEP;
	transaction.heeds_expectations = heeds_expectations;
	if (transaction_run(request->gateway, &transaction, &request->error))
		return -1;
	return request_report(request, &transaction);
}

json_t *request_expiry(const struct request *request)
{
	json_int_t seconds = json_count(request->json, "timeout");

	/* Rounded up, so that it lasts its whole time. */
	return seconds ? json_integer(time(NULL) + 1 + seconds) : NULL;
}
