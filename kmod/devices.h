/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_DEVICES_H
#define _GWNAT_DEVICES_H

#include "gateway.h"

int gwnat_devices_init(struct gwnat_gateway *gw);
void gwnat_devices_set_hooked(struct gwnat_gateway *gw, bool hooked);
void gwnat_devices_uninit(struct gwnat_gateway *gw);

#endif /* _GWNAT_DEVICES_H */
