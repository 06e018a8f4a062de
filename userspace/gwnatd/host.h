/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_HOST_H
#define GWNAT_GWNATD_HOST_H

#include "gwnatd/request.h"
#include "netlink/route.h"

/* What the daemon knows of this machine's network. */
struct host {
	struct host_address *addresses;
	size_t address_count;
	bool rules_are_stale; /* they were compiled for other addresses */
	struct object *routes; /* those last put into the kernel */
	json_t *waiting_routes; /* those of them that it refused, and why */
	struct netlink watch;
	sd_event_source *news, *settled;
};

/* host.c */
int host_open(struct daemon *daemon);
void host_close(struct daemon *daemon);
/* Takes in changes that the loop has not come to yet. */
void host_catch_up(struct daemon *daemon);

/* routes.c: makes our routes in the kernel those of @routes, as far as the links allow.
 * Replaces *@waiting, unless that is NULL. */
void routes_sync(struct netlink *rtnl, const struct object *routes, json_t **waiting);
/* Refuses a new route whose place is taken, and warns of one that must wait. */
int routes_check(struct request *request, const struct model *before, const struct model *after);

/* sysctl.c: @name is a path below /proc/sys/. Reading gives -1 on failure. */
int sysctl_read(const char *name);
/* Also notes the value that it found, the first time. */
void sysctl_change(const struct daemon *daemon, const char *name, int value);
int sysctls_restore(const struct daemon *daemon, struct error *error);

/* warnings_ports.c */
void warn_of_cut_ports(struct request *request, const struct model *before,
		       const struct model *after);

#endif
