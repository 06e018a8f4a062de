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

/* For the kernel's one-line files, whose path is formatted. A missing one gives "", or -1. */
const char *read_line(char *line, size_t size, const char *format, ...) PRINTF(3, 4);
long read_figure(const char *format, ...) PRINTF(1, 2);

/* Its path, if a folder of PATH has it; or NULL. The caller frees it. */
char *find_program(const char *name);

/* Cuts @text to fit, and puts '?' for each byte that is not printable ASCII. Returns @copy. */
char *copy_printable(char *copy, size_t size, const char *text);
/* @text as one word of a shell's command, which the caller frees. */
char *shell_word(const char *text);

static inline bool streq(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

/* Whether @words, each of which stands between spaces, include @word. */
bool lists_word(const char *words, const char *word);
/*
 * Copies the word at *@input to *@store without its quotes, as a shell would, and advances both.
 * Returns the copy, or NULL if a quote stays open.
 */
char *take_quoted_word(const char **input, char **store);

/* Words to end a complaint about @text with, if it was pasted with a no-break space; or "". */
const char *no_break_space_hint(const char *text);

/* Whether one typing slip, or only letter case, separates two names. */
bool one_slip_apart(const char *a, const char *b);

#endif
