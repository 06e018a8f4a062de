/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_BASE_LOG_H
#define GWNAT_BASE_LOG_H

#include <syslog.h>

#include "base/util.h"

/* Writes to standard error, marking each line with its level. */
void log_at(int level, const char *format, ...) PRINTF(2, 3);

#define log_error(...) log_at(LOG_ERR, __VA_ARGS__)
#define log_warning(...) log_at(LOG_WARNING, __VA_ARGS__)
#define log_info(...) log_at(LOG_INFO, __VA_ARGS__)

#endif
