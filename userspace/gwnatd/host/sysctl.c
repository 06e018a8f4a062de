// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/host/sysctl.h"

#include <sys/socket.h>

#include "base/file.h"
#include "base/text.h"

int sysctl_read(const char *name)
{
	return (int)read_long("/proc/sys/%s", name);
}

const char *interface_sysctl(char name[SYSCTL_NAME_MAX], const char *interface, const char *leaf)
{
	snprintf(name, SYSCTL_NAME_MAX, "net/ipv4/conf/%s/%s", interface, leaf);
	return name;
}

int rp_filter_of(const char *interface)
{
	char name[SYSCTL_NAME_MAX];
	int own = sysctl_read(interface_sysctl(name, interface, "rp_filter"));
	int all = sysctl_read(interface_sysctl(name, "all", "rp_filter"));

	return own > all ? own : all;
}

/* Its dots stand for slashes, and its slashes for the dots in a VLAN's name. */
char *sysctl_word(const char *name)
{
	char *swapped = strdupa(name);

	for (char *c = swapped; *c; c++)
		if (*c == '/' || *c == '.')
			*c ^= '/' ^ '.';
	return shell_word(swapped);
}

bool forwarding_is_on(int family)
{
	return sysctl_read(family == AF_INET ? IPV4_FORWARDING : IPV6_FORWARDING) > 0;
}
