/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_METERS_H
#define GWNAT_GWNATD_METERS_H

#include "gwnatd/request.h"

/*
 * Totals that only grow, made of the kernel's counters, which start again with a new module or
 * table. daemon->meters has an object for each of "interfaces", "zones", "declined" and "events",
 * whose members are what the request "counters" lists under those names.
 */

void meters_open(struct daemon *daemon);
void meters_close(struct daemon *daemon);
/* Adds what the kernel has counted since the last time. @rules names the table's counters. */
int meters_read(struct daemon *daemon, const struct ruleset *rules);
void meters_save(const struct daemon *daemon);
void meters_note_new_table(struct daemon *daemon);
/* For an event that the daemon itself sees. */
void meters_count(struct daemon *daemon, const struct counter *event, uint64_t more);

#endif
