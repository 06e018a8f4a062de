/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_PROMETHEUS_H
#define GWNAT_GWCTL_COMMANDS_PROMETHEUS_H

#include "gwctl/cli/invocation.h"

/* To standard output if @path is NULL. */
int print_metrics(struct invocation *in, const char *path);

#endif
