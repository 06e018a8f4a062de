/* SPDX-License-Identifier: GPL-2.0 */
/* Searches the NAT log in the journal, together with the connections that gwnatd has now. */
#ifndef GWNAT_GWCTL_COMMON_NAT_LOG_H
#define GWNAT_GWCTL_COMMON_NAT_LOG_H

#include "gwctl/common/nat_gaps.h"
#include "gwctl/common/nat_record.h"

#define LOG_ANSWERS_MAX 100000

struct log_search {
	const char *directory; /* of journal files; NULL for this host's */
	struct party_filter filters[PARTY_COUNT];
	struct moment span; /* .first is 0 for all that the log has */
	bool is_for_holder; /* of one port at one time, so any answer is the whole of it */
	bool or_latest; /* if none held it then, the last before will do */
	struct log_writer writer;
	const json_t *live; /* gwnatd's connections; NULL if it was not asked */
	uint64_t live_asked_at;

	json_t *translations; /* those of the span, oldest first */
	bool is_cut_short; /* at LOG_ANSWERS_MAX */
	struct log_doubts doubts;
};

/* Returns 0 or a negative errno. The caller releases the JSON either way. */
int nat_log_search(struct log_search *search);

#endif
