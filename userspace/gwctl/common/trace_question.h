/* SPDX-License-Identifier: GPL-2.0 */
/* Reads what gwctl who is asked. */
#ifndef GWNAT_GWCTL_COMMON_TRACE_QUESTION_H
#define GWNAT_GWCTL_COMMON_TRACE_QUESTION_H

#include "gwctl/common/nat_log.h"

/* As they were typed. Each is NULL if it was not. */
struct trace_words {
	const char *public, *remote, *node;
	const char *at, *since, *until;
};

/* Sets the filters and the span, or complains. Returns an exit status. */
int trace_question_read(const struct trace_words *words, struct log_search *search);
void trace_question_clear(struct log_search *search);

#endif
