/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_HA_WRITE_H
#define GWNAT_GWCTL_HA_WRITE_H

#include <jansson.h>

#include "gwctl/cli/invocation.h"
#include "gwctl/ha/group.h"

int write_configurations(struct invocation *in, const struct group *group);
/* Appends a sentence for each file that is not what would be written. */
void find_outdated(const struct group *group, json_t *problems);

#endif
