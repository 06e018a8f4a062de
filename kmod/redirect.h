/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_REDIRECT_H
#define _GWNAT_REDIRECT_H

#include "gateway.h"

int gwnat_redirect_register(struct gwnat_gateway *gw);
void gwnat_redirect_unregister(struct gwnat_gateway *gw);

#endif /* _GWNAT_REDIRECT_H */
