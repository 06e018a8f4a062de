/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_HOST_H
#define GWNAT_GWNATD_HOST_H

#include "gwnatd/request.h"
#include "netlink/route.h"

#define IPV4_FORWARDING "net/ipv4/ip_forward"
#define IPV6_FORWARDING "net/ipv6/conf/all/forwarding"
#define SYSCTL_NAME_MAX 64
#define RP_FILTER_STRICT 1
#define RP_FILTER_LOOSE 2

/* What the daemon knows of this machine's network. */
struct host {
	struct host_address *addresses;
	size_t address_count;
	bool rules_are_stale; /* they were compiled for other addresses */
	struct object *routes; /* those last put into the kernel */
	json_t *waiting_routes; /* those of them that it refused, and why */
	struct netlink watch;
	sd_event_source *news, *settled, *copies_due;
	uint64_t shares_held; /* a bit for each, as when .copies_due was set */
};

/* host.c */
int host_open(struct daemon *daemon);
void host_close(struct daemon *daemon);
/* Takes in changes that the loop has not come to yet. */
void host_catch_up(struct daemon *daemon);
bool host_has(const struct host *host, const struct prefix *address);
bool subnet_contains(const struct host_address *own, const struct prefix *address);

/* copies.c: for when the addresses, or the group, may have changed. */
void copies_sweep_later(struct daemon *daemon, const struct model *model);

/* routes.c: makes our routes in the kernel those of @routes, as far as the links allow.
 * Replaces *@waiting, unless that is NULL. */
void routes_sync(struct netlink *rtnl, const struct object *routes, json_t **waiting);
/* Refuses a new route whose place is taken, and warns of one that must wait. */
int routes_check(struct request *request, const struct model *before, const struct model *after);

/* sysctl.c: @name is a path below /proc/sys/. Reading gives -1 on failure. */
int sysctl_read(const char *name);
/* The name of one interface's IPv4 setting. Returns @name. */
const char *interface_sysctl(char name[SYSCTL_NAME_MAX], const char *interface, const char *leaf);
/* The mode that holds for the interface. */
int rp_filter_of(const char *interface);
/* The name as the sysctl command takes it. The caller frees it. */
char *sysctl_word(const char *name);
/* Also notes the value that it found, the first time. */
void sysctl_change(const struct daemon *daemon, const char *name, int value);
void sysctl_restore(const struct daemon *daemon, const char *name);
int sysctls_restore(const struct daemon *daemon, struct error *error);

/* warnings.c: a masquerading zone, if @zone reaches none and nothing says so on purpose. */
const struct object *unreached_uplink(const struct model *model, const struct object *zone);

/* warnings_ports.c */
void warn_of_cut_ports(struct request *request, const struct model *before,
		       const struct model *after);

#endif
