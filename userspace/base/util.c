// SPDX-License-Identifier: GPL-2.0
#include "base/util.h"

void *must(void *allocated)
{
	if (!allocated) {
		fputs("out of memory\n", stderr);
		abort();
	}
	return allocated;
}

void *xzalloc(size_t size)
{
	return must(calloc(1, size ? size : 1));
}

char *xstrdup(const char *text)
{
	return must(strdup(text));
}

char *xvasprintf(const char *format, va_list arguments)
{
	char *text;

	return must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = xvasprintf(format, arguments);
	va_end(arguments);
	return text;
}

void *array_grow(void *array, size_t count, size_t size)
{
	/* The capacity is implied: it doubles whenever the count reaches a power of two. */
	if (count & (count - 1))
		return array;
	return must(reallocarray(array, count ? 2 * count : 1, size));
}

/* FNV-1a */
uint64_t hash_bytes(const void *data, size_t length)
{
	const uint8_t *bytes = data;
	uint64_t hash = 0xcbf29ce484222325ULL;

	for (size_t i = 0; i < length; i++)
		hash = (hash ^ bytes[i]) * 0x100000001b3ULL;
	return hash;
}

uint64_t clock_usec(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * USEC_PER_SECOND + now.tv_nsec / 1000;
}
