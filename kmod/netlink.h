/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_NETLINK_H
#define _GWNAT_NETLINK_H

int gwnat_netlink_init(void);
void gwnat_netlink_uninit(void);

#endif /* _GWNAT_NETLINK_H */
