// SPDX-License-Identifier: GPL-2.0
#include "config/line.h"

#include <ctype.h>

#include "base/util.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static char *trim(char *text)
{
	char *end = strchr(text, '\0');

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

static char *normalise_key(char *key)
{
	for (char *c = key; *c; c++)
		*c = (char)(*c == '_' ? '-' : tolower((unsigned char)*c));
	return trim(key);
}

static bool starts_comment(char c)
{
	return c == '#' || c == ';';
}

static enum line_type split_section(struct line *line, char *text)
{
	char *inside = trim(strsep(&text, "]")), *name;

	if (!text)
		return LINE_MALFORMED;
	text = trim(text);
	if (*text && !starts_comment(*text))
		return LINE_MALFORMED;
	name = inside + strcspn(inside, " \t");
	if (*name)
		*name++ = '\0';
	line->key = normalise_key(inside);
	line->value = trim(name);
	return LINE_SECTION;
}

static enum line_type split(struct line *line, char *text)
{
	char *end;

	if (!*text)
		return LINE_BLANK;
	if (starts_comment(*text))
		return LINE_COMMENT;
	if (*text == '[')
		return split_section(line, text + 1);

	end = text + strcspn(text, "=#;");
	line->value = *end == '=' ? trim(end + 1) : NULL;
	*end = '\0';
	line->key = normalise_key(text);
	return *line->key && !strpbrk(line->key, " \t") ? LINE_ITEM : LINE_MALFORMED;
}

bool line_next(struct line *line)
{
	const char *end;

	free(line->scratch);
	line->scratch = NULL;
	line->raw += line->raw_length;
	if (!line->number && starts_with(line->raw, BYTE_ORDER_MARK))
		line->raw += strlen(BYTE_ORDER_MARK);
	if (!*line->raw)
		return false;

	end = line->raw + strcspn(line->raw, "\r\n");
	end += *end == '\r';
	end += *end == '\n';
	line->raw_length = end - line->raw;
	line->number++;
	line->scratch = must(strndup(line->raw, line->raw_length));
	line->type = split(line, trim(line->scratch));
	return true;
}

const char *line_cut_comment(struct line *line)
{
	char *comment = line->value ? strpbrk(line->value, "#;") : NULL;

	/* "a;b" is a mistaken list, whose second half must not vanish as a comment. */
	if (!comment || (comment > line->value && !isspace((unsigned char)comment[-1])))
		return NULL;
	*comment = '\0';
	line->value = trim(line->value);
	return line->raw + (comment - line->scratch);
}
