/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_REPEAT_H
#define _GWNAT_REPEAT_H

#include <linux/netfilter.h>

unsigned int gwnat_repeat(void *port, struct sk_buff *skb, const struct nf_hook_state *state);
unsigned int gwnat_repeat_member(void *port, struct sk_buff *skb,
				 const struct nf_hook_state *state);

#endif /* _GWNAT_REPEAT_H */
