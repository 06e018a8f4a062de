// SPDX-License-Identifier: GPL-2.0
#include "base/text.h"

#include <ctype.h>

#include "base/util.h"

char *copy_printable(char *copy, size_t size, const char *text)
{
	size_t length = strnlen(text, size - 1);

	for (size_t i = 0; i < length; i++)
		copy[i] = (char)(text[i] >= ' ' && text[i] <= '~' ? text[i] : '?');
	copy[length] = '\0';
	return copy;
}

char *copy_escaped(char *copy, size_t size, const char *text)
{
	size_t length = 0;

	for (; *text && length + sizeof("\\xNN") <= size; text++)
		if (*text >= ' ' && *text <= '~')
			copy[length++] = *text;
		else
			length += sprintf(copy + length, "\\x%02x", (unsigned char)*text);
	copy[length] = '\0';
	return copy;
}

char *shell_word(const char *text)
{
	char *word = xzalloc(5 * strlen(text) + 3), *end = word;
	const char *c = text;

	while (*c && (isalnum((unsigned char)*c) || strchr("+,-./:=_", *c)))
		c++;
	if (*text && !*c)
		return memcpy(word, text, c - text);
	*end++ = '\'';
	for (c = text; *c; c++)
		end = *c == '\'' ? stpcpy(end, "'\"'\"'") : mempcpy(end, c, 1);
	*end = '\'';
	return word;
}

bool lists_word(const char *words, const char *word)
{
	char padded[64];

	return *word && !strchr(word, ' ') &&
	       snprintf(padded, sizeof(padded), " %s ", word) < (int)sizeof(padded) &&
	       strstr(words, padded);
}

char *take_quoted_word(const char **input, char **store)
{
	char *word = *store;
	char quote = 0;

	for (; **input && (quote || !isspace((unsigned char)**input)); ++*input) {
		if (quote ? **input == quote : strchr("\"'", **input) != NULL)
			quote = (char)(quote ? 0 : **input);
		else
			*(*store)++ = **input;
	}
	*(*store)++ = '\0';
	return quote ? NULL : word;
}

bool one_slip_apart(const char *a, const char *b)
{
	while (*a && tolower((unsigned char)*a) == tolower((unsigned char)*b)) {
		a++;
		b++;
	}
	if (!*a || !*b)
		return strlen(a) + strlen(b) <= 1;
	if (!strcasecmp(a + 1, b + 1) || !strcasecmp(a + 1, b) || !strcasecmp(a, b + 1))
		return true;
	return a[0] == b[1] && a[1] == b[0] && !strcasecmp(a + 2, b + 2);
}
