// SPDX-License-Identifier: GPL-2.0
#include "base/util.h"

#include <ctype.h>
#include <unistd.h>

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

PRINTF(3, 0)
static void read_first_line(char *line, size_t size, const char *format, va_list arguments)
{
	char *path = xvasprintf(format, arguments);
	FILE *file = fopen(path, "re");

	if (!file || !fgets(line, (int)size, file))
		line[0] = '\0';
	line[strcspn(line, "\n")] = '\0';
	if (file)
		fclose(file);
	free(path);
}

const char *read_line(char *line, size_t size, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	read_first_line(line, size, format, arguments);
	va_end(arguments);
	return line;
}

long read_figure(const char *format, ...)
{
	va_list arguments;
	char line[32];

	va_start(arguments, format);
	read_first_line(line, sizeof(line), format, arguments);
	va_end(arguments);
	return *line ? strtol(line, NULL, 10) : -1;
}

char *find_program(const char *name)
{
	const char *folders = getenv("PATH"), *folder;
	char *rest = strdupa(folders ? folders : "/usr/sbin:/usr/bin");

	while ((folder = strsep(&rest, ":"))) {
		char *path = xasprintf("%s/%s", folder, name);

		if (*folder == '/' && !access(path, X_OK))
			return path;
		free(path);
	}
	return NULL;
}

char *copy_printable(char *copy, size_t size, const char *text)
{
	size_t length = strnlen(text, size - 1);

	for (size_t i = 0; i < length; i++)
		copy[i] = (char)(text[i] >= ' ' && text[i] <= '~' ? text[i] : '?');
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

const char *no_break_space_hint(const char *text)
{
	if (!strstr(text, "\xc2\xa0") && !strstr(text, "\xe2\x80\xaf"))
		return "";
	return " (it has a no-break space; type a plain one)";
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
