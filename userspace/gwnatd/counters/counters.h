/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_COUNTERS_COUNTERS_H
#define GWNAT_GWNATD_COUNTERS_COUNTERS_H

#include <jansson.h>

#include "gwnatd/store/kept_file.h"
#include "ruleset/ruleset.h"

/*
 * Totals that only grow, made of the kernel's counters, which start again with a new module or
 * table. .totals has an object for each of "interfaces", "zones", "declined" and "events", whose
 * members are what the request "counters" lists under those names.
 */
struct counters {
	json_t *totals;
	struct kept_file *file;
};

void counters_open(struct counters *counters, struct kept_file *file);
void counters_close(struct counters *counters);
void counters_save(struct counters *counters);

/* Each makes what is missing. */
json_t *counters_group(struct counters *counters, const char *group);
json_t *counters_traffic(struct counters *counters, const char *group, const char *name);

/* @path is "fast", "slow" or "denied", and @key is such as "rx_bytes". */
void counters_add_traffic(json_t *traffic, const char *path, const char *key, uint64_t more);
void counters_add(struct counters *counters, const char *group, const struct counter *counter,
		  uint64_t more);

#endif
