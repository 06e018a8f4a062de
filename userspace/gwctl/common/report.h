/* SPDX-License-Identifier: GPL-2.0 */
/* Messages on standard error, and exit statuses. */
#ifndef GWNAT_GWCTL_COMMON_REPORT_H
#define GWNAT_GWCTL_COMMON_REPORT_H

#include "base/util.h"

#define EXIT_REFUSED 1
#define EXIT_USAGE 2
#define EXIT_NO_DAEMON 3

/* Both print one line, with unprintable bytes escaped, and return the exit status. */
int usage_error(const char *format, ...) PRINTF(1, 2);
int failure(const char *format, ...) PRINTF(1, 2);
/* For text that is already escaped, as a struct error's is. It may have several lines. */
void print_complaint(const char *text);

#endif
