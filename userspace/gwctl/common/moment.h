/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMON_MOMENT_H
#define GWNAT_GWCTL_COMMON_MOMENT_H

#include "base/util.h"

#define MOMENT_TEXT_MAX 32

/* In microseconds since 1970. A time that is given to the minute covers that whole minute. */
struct moment {
	uint64_t first, last;
};

/* On failure, returns the cause; otherwise NULL. */
const char *parse_moment(const char *text, struct moment *moment);
/* In ISO 8601, with the local zone's offset. Returns @text. */
const char *moment_text(uint64_t usec, char text[MOMENT_TEXT_MAX]);

#endif
