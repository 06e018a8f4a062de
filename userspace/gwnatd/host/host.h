/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_HOST_HOST_H
#define GWNAT_GWNATD_HOST_HOST_H

#include "base/error.h"
#include "net/host_address.h"
#include "net/link.h"
#include "net/route.h"
#include "netlink/module.h"

/* Whichever of the two is the older, this makes both the installed ones. The unit runs modprobe. */
#define MODULE_RELOAD "rmmod gwnat && systemctl restart gwnatd"

/* The sockets through which the daemon reaches the kernel, and what it last read through them. */
struct host {
	struct netlink rtnl, nft;
	struct links links;
	struct host_addresses addresses;
	struct interface_names default_routes;
	bool forwards_ipv6;
	struct module module;
	char module_refusal[320]; /* empty if it is usable or absent */
};

/* Call host_close() even if this fails. */
int host_open(struct host *host, struct error *error);
void host_close(struct host *host);

/* Each returns whether that has changed. */
bool host_read_links(struct host *host);
bool host_read_addresses(struct host *host);
bool host_read_default_routes(struct host *host);
bool host_read_forwarding(struct host *host);
/* Looks for gwnat.ko afresh, and logs what it finds. */
void host_find_module(struct host *host);
void host_note_module_refusal(struct host *host, int error);
bool host_module_is_usable(const struct host *host);
/* Why the module is not usable, and the cure. The caller frees it. */
char *host_module_trouble(const struct host *host);

/* Tells this boot from every other. */
const char *boot_id(void);

#endif
