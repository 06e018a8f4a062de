/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMON_NAT_LOG_H
#define GWNAT_GWCTL_COMMON_NAT_LOG_H

#include <jansson.h>

#include "base/util.h"
#include "gwctl/common/nat_gaps.h"
#include "net/address.h"

struct log_search {
	const char *directory; /* of journal files; NULL for this host's */
	struct endpoint public;
	struct prefix remote; /* of family 0 for any */
	struct moment at;
	bool or_latest; /* if none held it then, the last before will do */
	struct log_writer writer;

	json_t *translations; /* those that held .public then, oldest first */
	struct log_doubts doubts;
};

/* Whether its port and its remote are those asked for. */
bool log_search_covers(const struct log_search *search, const json_t *translation);
/* Returns 0 or a negative errno. The caller releases the JSON either way. */
int nat_log_search(struct log_search *search);

#endif
