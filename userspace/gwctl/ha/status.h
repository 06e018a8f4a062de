/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_HA_STATUS_H
#define GWNAT_GWCTL_HA_STATUS_H

#include "gwctl/cli/invocation.h"
#include "gwctl/ha/group.h"

int show_group(struct invocation *in, const struct group *group);

#endif
