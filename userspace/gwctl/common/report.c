// SPDX-License-Identifier: GPL-2.0
#include "gwctl/common/report.h"

#include "base/text.h"

PRINTF(1, 0) static void print_escaped(const char *format, va_list arguments)
{
	char *text = xvasprintf(format, arguments);
	char escaped[1024];

	fprintf(stderr, "gwctl: %s\n", copy_escaped(escaped, sizeof(escaped), text));
	free(text);
}

int usage_error(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_escaped(format, arguments);
	va_end(arguments);
	return EXIT_USAGE;
}

int failure(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_escaped(format, arguments);
	va_end(arguments);
	return EXIT_REFUSED;
}

void print_complaint(const char *text)
{
	while (*text) {
		int length = (int)strcspn(text, "\n");

		fprintf(stderr, "gwctl: %.*s\n", length, text);
		text += length + (text[length] == '\n');
	}
}
