/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_HA_GROUP_H
#define GWNAT_GWCTL_HA_GROUP_H

#include <jansson.h>

#include "model/ha_syntax.h"
#include "model/object.h"
#include "net/host_address.h"

/* The group, as this host sees it. */
struct group {
	struct object *ha;
	const struct member *self;
	bool is_named; /* by --member, so this host need not be ready */
	struct host_addresses addresses; /* this host's */
	const char *keepalived_file, *conntrackd_file;
	char *gwctl; /* this program's path */
};

/*
 * Fills in a group whose files are set, except for .self. @section is [ha] as gwnatd shows it.
 * Call group_uninit() either way.
 */
int group_init(struct group *group, json_t *section, struct error *error);
/* @name is this host's member, or NULL to find it by its address. */
int group_find_self(struct group *group, const char *name, struct error *error);
void group_uninit(struct group *group);

bool group_holds(const struct group *group, const struct prefix *address);
bool group_serves(const struct group *group, const struct share *share);
bool group_floats(const struct group *group, const struct prefix *address);
/* Appends a sentence for each interface that is missing, or has only floating addresses. */
void group_check_interfaces(const struct group *group, json_t *problems);

#endif
