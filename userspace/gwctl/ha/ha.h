/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_HA_HA_H
#define GWNAT_GWCTL_HA_HA_H

#include <jansson.h>

#include "gwctl/gwctl.h"
#include "model/ha.h"
#include "ruleset/compile.h"

/* The group, as this host sees it. */
struct group {
	struct object *ha;
	const struct member *self;
	bool is_named; /* by --member, so this host need not be ready */
	struct host_address *addresses; /* this host's */
	size_t address_count;
	const char *keepalived_file, *conntrackd_file;
	char *gwctl, *conntrackd; /* the programs' paths */
};

/* command.c */
bool group_holds(const struct group *group, const struct prefix *address);
bool group_floats(const struct group *group, const struct prefix *address);

/* configurations.c: the caller frees the text. */
char *keepalived_configuration(const struct group *group);
char *conntrackd_configuration(const struct group *group);

/* write.c */
int write_configurations(struct invocation *in, const struct group *group, bool check);
/* Appends a sentence for each interface that is missing, or has only floating addresses. */
void check_interfaces(const struct group *group, json_t *problems);
/* Appends a sentence for each file that is not what would be written. */
void find_outdated(const struct group *group, json_t *problems);

/* fitness.c: why this host must not hold the addresses, or NULL. It needs no daemon. */
const char *unfitness(const char *outside);

/* status.c */
int show_group(struct invocation *in, const struct group *group);

/* peers.c */
struct peer {
	const struct member *member;
	bool answers; /* a ping on the sync link */
	bool port_closed; /* so its conntrackd is not running */
};

/* Listens for some heartbeats. Gives the priority last heard for each VRRP ID, or 0. */
int ask_peers(const struct group *group, struct peer *peers, size_t count, uint8_t priorities[256]);

#endif
