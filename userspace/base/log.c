// SPDX-License-Identifier: GPL-2.0
#include "base/log.h"

#include <errno.h>

void log_at(int level, const char *format, ...)
{
	const char *label = level == LOG_ERR ? "error: " : level == LOG_WARNING ? "warning: " : "";
	va_list arguments;
	char *text, *rest;
	const char *line;

	va_start(arguments, format);
	rest = text = xvasprintf(format, arguments);
	va_end(arguments);
	while ((line = strsep(&rest, "\n"))) {
		if (getenv("JOURNAL_STREAM"))
			fprintf(stderr, "<%d>%s\n", level, line);
		else
			fprintf(stderr, "%s: %s%s\n", program_invocation_short_name, label, line);
	}
	free(text);
}
