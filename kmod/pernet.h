/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_PERNET_H
#define _GWNAT_PERNET_H

#include "gateway.h"

struct gwnat_gateway *gwnat_gateway_of(const struct net *net);
struct gwnat_gateway *gwnat_gateway_attach(struct net *net);
void gwnat_gateway_detach(struct net *net);
void gwnat_gateway_configure(struct gwnat_gateway *gw, const struct gwnat_settings *settings);

int gwnat_pernet_init(void);
void gwnat_pernet_uninit(void);

#endif /* _GWNAT_PERNET_H */
