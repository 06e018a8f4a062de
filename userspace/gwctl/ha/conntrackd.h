/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_HA_CONNTRACKD_H
#define GWNAT_GWCTL_HA_CONNTRACKD_H

#include "gwctl/ha/group.h"

#define CONNTRACKD_SOCKET "/run/conntrackd.sock"

struct conntrackd_report {
	json_int_t announced, copies; /* connections */
	json_int_t received; /* datagrams from the other members */
	json_int_t epoch; /* changes whenever it may have missed some */
};

/* False if this host's conntrackd does not answer. */
bool conntrackd_ask(const struct group *group, struct conntrackd_report *report);
/* Replaces this process, and so returns only on failure. */
void conntrackd_commit(const char *file);

#endif
