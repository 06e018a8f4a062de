/* SPDX-License-Identifier: GPL-2.0 */
/* Names the kernel option that is missing, before a header fails obscurely. */
#ifndef _GWNAT_COMPAT_CONFIG_H
#define _GWNAT_COMPAT_CONFIG_H

#include <linux/kconfig.h>

#if !IS_ENABLED(CONFIG_INET)
#error "gwnat needs a kernel with CONFIG_INET"
#endif
#if !IS_ENABLED(CONFIG_NETFILTER_INGRESS)
#error "gwnat needs a kernel with CONFIG_NETFILTER_INGRESS"
#endif
#if !IS_ENABLED(CONFIG_NF_CONNTRACK)
#error "gwnat needs a kernel with CONFIG_NF_CONNTRACK"
#endif
#if !IS_ENABLED(CONFIG_NF_CONNTRACK_MARK)
#error "gwnat needs a kernel with CONFIG_NF_CONNTRACK_MARK"
#endif
#if !IS_ENABLED(CONFIG_NF_TABLES)
#error "gwnat needs a kernel with CONFIG_NF_TABLES"
#endif
#if !IS_ENABLED(CONFIG_IPV6)
#error "gwnat needs a kernel with CONFIG_IPV6"
#endif

#endif /* _GWNAT_COMPAT_CONFIG_H */
