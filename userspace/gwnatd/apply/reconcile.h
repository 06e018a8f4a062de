/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_APPLY_RECONCILE_H
#define GWNAT_GWNATD_APPLY_RECONCILE_H

#include <jansson.h>
#include <systemd/sd-event.h>

#include "gwnatd/apply/approval.h"
#include "gwnatd/apply/forwarding.h"
#include "gwnatd/apply/return_paths.h"
#include "gwnatd/apply/shaping.h"
#include "gwnatd/apply/shares.h"
#include "gwnatd/conntrack/tracking.h"
#include "gwnatd/dns/watch.h"
#include "gwnatd/host/pinger.h"

/* What gwnat has put into the kernel. */
struct kernel {
	struct host *host;
	struct tracking *tracking;
	struct counters *counters;
	struct kept_file *sysctls;
	struct dns_watch *dns;

	struct watchers watchers;
	struct compiled installed; /* all zero before the first reconcile() */
	json_t *waiting_routes;
	struct pinger pinger;
	struct return_paths return_paths;
	struct interface_names loosened; /* where rp_filter must not be strict */
	struct shaping shaping;
	struct forwarding forwarding;
	struct shares shares;
	struct approval approval;
	uint64_t repaired_at;
};

/* What the kernel is to hold next. */
struct goal {
	struct compiled compiled; /* all zero if the installed one stands */
	bool new_model, rules_differ;
	bool goes_back; /* to an earlier model, so forwarding ends if that had none */
	struct address_list cut_off; /* even their TCP connections end, if the rules refuse them */
	bool awaits_walk; /* set by reconcile(): it is in full effect once kernel_is_settled() */
};

/* The caller has set the first five members. Call kernel_close() even if this fails. */
int kernel_open(struct kernel *kernel, sd_event *loop, struct error *error);
void kernel_close(struct kernel *kernel);

/* Reads what is stale about the host, and compiles @model if need be. It changes nothing. */
struct goal kernel_prepare(struct kernel *kernel, const struct model *model,
			   const struct supplement *supplement, bool supplement_differs);
/* Makes the kernel match @goal, and takes over its rules. On failure the table is as it was. */
int reconcile(struct kernel *kernel, struct goal *goal, struct error *error);

/* How long what is stale should wait for reconcile(), in microseconds. */
uint64_t kernel_patience(const struct kernel *kernel);
bool kernel_is_settled(const struct kernel *kernel);
/* Brings the counters' totals up to date. Returns 0 or a negative errno. */
int kernel_collect_counters(struct kernel *kernel);
/* Empties the record of what nodes were refused, and returns the same. */
int kernel_forget_attempts(struct kernel *kernel);

#endif
