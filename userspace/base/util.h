/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_BASE_UTIL_H
#define GWNAT_BASE_UTIL_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define USEC_PER_SECOND 1000000ULL
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define BIT(n) (1U << (n))
#define PRINTF(string, first) __attribute__((format(printf, string, first)))

/* These abort when memory runs out; the kernel keeps the last ruleset meanwhile. */
void *must(void *allocated) __attribute__((returns_nonnull));
void *xzalloc(size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list arguments) PRINTF(1, 0);
char *xasprintf(const char *format, ...) PRINTF(1, 2) __attribute__((returns_nonnull));

/* Makes room for one more element in an array that only this function has ever sized. */
void *array_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/* Yields a pointer to a new, uninitialised last element. */
#define array_push(array, count) \
	((array) = array_grow(array, count, sizeof(__typeof__(*(array)))), &(array)[(count)++])

uint64_t hash_bytes(const void *data, size_t length);

uint64_t clock_usec(clockid_t clock);

static inline bool streq(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

#endif
