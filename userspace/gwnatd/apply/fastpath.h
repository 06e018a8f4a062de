/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_APPLY_FASTPATH_H
#define GWNAT_GWNATD_APPLY_FASTPATH_H

#include "gwnatd/host/host.h"
#include "model/model.h"

/* Gives the module the settings of @model. One that cannot be used is told to step aside. */
void fastpath_configure(struct host *host, const struct model *model);

#endif
