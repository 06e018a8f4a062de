/* SPDX-License-Identifier: GPL-2.0 */
/* What a network is for, as gwctl setup asks it. */
#ifndef GWNAT_CONTROL_ROLES_H
#define GWNAT_CONTROL_ROLES_H

#include "base/util.h"

enum role {
	ROLE_UPLINK,
	ROLE_COMPUTE,
	ROLE_MANAGEMENT,
	ROLE_STORAGE,
	ROLE_LEAVE,
	ROLE_NONE,
	ROLE_COUNT
};

struct role_kind {
	const char *name; /* no two begin with the same letter */
	const char *key; /* of a request */
	const char *zone; /* NULL if it has none */
	const char *meaning;
};

extern const struct role_kind roles[ROLE_COUNT];

/* "inside" is the same as "compute". */
#define KEYS_ROLES " uplink compute inside management storage leave no_access "

#endif
