/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_LEARN_H
#define _GWNAT_LEARN_H

#include "gateway.h"

int gwnat_learn_register(struct gwnat_gateway *gw);
void gwnat_learn_unregister(struct gwnat_gateway *gw);

#endif /* _GWNAT_LEARN_H */
