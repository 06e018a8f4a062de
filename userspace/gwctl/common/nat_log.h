/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMON_NAT_LOG_H
#define GWNAT_GWCTL_COMMON_NAT_LOG_H

#include <jansson.h>

#include "base/util.h"
#include "gwctl/common/moment.h"
#include "net/address.h"

/* Near a time means within this of it. */
#define LOSS_WINDOW_HOURS 1

struct log_search {
	const char *directory; /* of journal files; NULL for this host's */
	struct endpoint public;
	struct prefix remote; /* of family 0 for any */
	struct moment at;

	json_t *translations; /* those that held .public then, oldest first */
	json_t *latest; /* the last that ended before then, or NULL */
	uint64_t lost; /* records that the log lost near then */
	bool paused; /* the log was not being kept then */
	bool has_log; /* it has any record at all */
};

/* Whether its port and its remote are those asked for. */
bool log_search_covers(const struct log_search *search, const json_t *translation);
/* Returns 0 or a negative errno. The caller releases the JSON either way. */
int nat_log_search(struct log_search *search);

#endif
