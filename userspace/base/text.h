/* SPDX-License-Identifier: GPL-2.0 */
/* Words, quoting and spelling. */
#ifndef GWNAT_BASE_TEXT_H
#define GWNAT_BASE_TEXT_H

#include "base/util.h"

/* Cuts @text to fit, and puts '?' for each byte that is not printable ASCII. Returns @copy. */
char *copy_printable(char *copy, size_t size, const char *text);
/* The same, with \xNN for such a byte, so that people can see which it is. */
char *copy_escaped(char *copy, size_t size, const char *text);
/* @text as one word of a shell's command, which the caller frees. */
char *shell_word(const char *text);

/* Whether @words, each of which stands between spaces, include @word. */
bool lists_word(const char *words, const char *word);
/*
 * Copies the word at *@input to *@store without its quotes, as a shell would, and advances both.
 * Returns the copy, or NULL if a quote stays open.
 */
char *take_quoted_word(const char **input, char **store);

/* Whether one typing slip, or only letter case, separates two names. */
bool one_slip_apart(const char *a, const char *b);

#endif
