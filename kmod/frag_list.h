/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_FRAG_LIST_H
#define _GWNAT_FRAG_LIST_H

#include <linux/skbuff.h>

bool gwnat_frag_list_split(struct sk_buff *skb, u32 headroom);

#endif /* _GWNAT_FRAG_LIST_H */
