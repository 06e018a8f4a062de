/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_HA_PROGRESS_H
#define GWNAT_GWCTL_HA_PROGRESS_H

#include "gwctl/ha/conntrackd.h"

/* How far this host has come in copying the others' connections. Times are in ms since the boot. */
struct progress {
	json_int_t checked; /* 0 if there is no record */
	json_int_t epoch,
		received; /* of conntrackd's last report; the first is 0 if it gave none */
	json_int_t first_heard, last_heard; /* of an unbroken run of datagrams, or 0 */
};

/* @report is NULL if conntrackd did not answer. */
void progress_advance(struct progress *progress, const struct conntrackd_report *report,
		      json_int_t now);
/* How long it takes until every connection has been sent again. */
json_int_t catch_up_time(const struct object *ha);
bool progress_is_in_step(const struct progress *progress, const struct object *ha);
/* Why it is not, or NULL. The caller frees it. */
char *progress_lag(const struct progress *progress, const struct object *ha);

#endif
