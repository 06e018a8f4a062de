/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_COUNTERS_COLLECT_H
#define GWNAT_GWNATD_COUNTERS_COLLECT_H

#include "gwnatd/counters/counters.h"
#include "gwnatd/host/host.h"
#include "model/model.h"

/*
 * Adds what the table and the module have counted since the last time, under the zones of @model.
 * @rules names the table's counters. Returns 0 or a negative errno.
 */
int counters_collect(struct counters *counters, struct host *host, const struct model *model,
		     const struct ruleset *rules);
/* The table's counters have started again from zero. */
void counters_note_new_table(struct counters *counters);

#endif
