/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_REAPER_H
#define _GWNAT_REAPER_H

#include "gateway.h"

void gwnat_reaper_init(struct gwnat_gateway *gw);
void gwnat_reaper_start(struct gwnat_gateway *gw);
void gwnat_reaper_hurry(struct gwnat_gateway *gw);
void gwnat_reaper_stop(struct gwnat_gateway *gw);

int gwnat_reaper_workqueue_init(void);
void gwnat_reaper_workqueue_uninit(void);

#endif /* _GWNAT_REAPER_H */
