/* SPDX-License-Identifier: GPL-2.0 */
/* Looks for the host lists and the feeds of a configuration, on a machine that may have none. */
#ifndef GWNAT_GWCTL_CHECK_SUPPLY_H
#define GWNAT_GWCTL_CHECK_SUPPLY_H

#include "model/supplement.h"

/* What it cannot find is empty, with a warning. @hosts_file is as for hosts_resolve_in(). */
struct supplement supply_model(const struct model *model, const char *config_path,
			       const char *hosts_file, json_t *warnings);

#endif
