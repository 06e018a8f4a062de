/* SPDX-License-Identifier: GPL-2.0 */
/* What older kernels lack. Include it last. */
#ifndef _OLDER_H
#define _OLDER_H

#ifndef HAVE_netif_napi_add_weight
#define netif_napi_add(dev, napi, poll) netif_napi_add(dev, napi, poll, NAPI_POLL_WEIGHT)
#endif

#ifndef HAVE_proc_ioctl
#define proc_ops file_operations
#define proc_ioctl unlocked_ioctl
#endif

#ifndef HAVE_icmp_ndo_send
#define icmp_ndo_send icmp_send
#endif

#endif /* _OLDER_H */
