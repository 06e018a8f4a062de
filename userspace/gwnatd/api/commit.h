/* SPDX-License-Identifier: GPL-2.0 */
/* What the requests that change something share. */
#ifndef GWNAT_GWNATD_API_COMMIT_H
#define GWNAT_GWNATD_API_COMMIT_H

#include "gwnatd/api/request.h"
#include "state/change.h"

/* The options of a request that makes a change. */
struct change request_change(struct request *request);
/* A transaction for it, which lacks only the next state and the use of the file. */
struct transaction request_transaction(struct request *request);
/* Makes the answer from a transaction that has run. It returns as a handler does. */
int request_report(struct request *request, const struct transaction *transaction);
/* Both of those, around a transaction to @next. */
int request_commit(struct request *request, struct state *next);
/* The same for a change that leaves the configuration alone. It uses up @next. */
int request_commit_supplement(struct request *request, struct supplement *next,
			      bool heeds_expectations);
/* When its "timeout" ends, in seconds since 1970; or NULL. */
json_t *request_expiry(const struct request *request);

#endif
