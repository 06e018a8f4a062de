/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the kernel's settings. */
#ifndef GWNAT_GWNATD_HOST_SYSCTL_H
#define GWNAT_GWNATD_HOST_SYSCTL_H

#include "base/util.h"

#define IPV4_FORWARDING "net/ipv4/ip_forward"
#define IPV6_FORWARDING "net/ipv6/conf/all/forwarding"
#define SYSCTL_NAME_MAX 64
#define RP_FILTER_STRICT 1
#define RP_FILTER_LOOSE 2

/* @name is a path below /proc/sys/. Reading gives -1 on failure. */
int sysctl_read(const char *name);
/* The name of one interface's IPv4 setting. Returns @name. */
const char *interface_sysctl(char name[SYSCTL_NAME_MAX], const char *interface, const char *leaf);
/* The mode that holds for the interface. */
int rp_filter_of(const char *interface);
/* The name as the sysctl command takes it. The caller frees it. */
char *sysctl_word(const char *name);
bool forwarding_is_on(int family);

#endif
