/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The routing that keeps a connection on its uplink. Each uplink has a mark, a rule for that mark,
 * and a table with a copy of its default route. ruleset/return_paths.c sets the marks.
 */
#ifndef GWNAT_GWNATD_APPLY_RETURN_PATHS_H
#define GWNAT_GWNATD_APPLY_RETURN_PATHS_H

#include "gwnatd/host/host.h"
#include "model/model.h"

/* What the kernel has been given. */
struct return_paths {
	bool swept; /* of what an earlier daemon left */
	uint32_t mask;
	size_t count;
	struct return_path {
		char uplink[IFNAMSIZ];
		bool is_down[2]; /* in IPv4 and in IPv6: no default route by it answers */
	} list[UPLINKS_MAX];
};

/* For once the main table is as it should be. A NULL @model removes everything. */
void return_paths_apply(struct return_paths *paths, struct host *host, const struct model *model);

/* The one that a connection's mark names, or NULL. */
const struct return_path *return_path_of(const struct return_paths *paths, uint32_t mark);
const struct return_path *return_path_by(const struct return_paths *paths, const char *uplink);

#endif
