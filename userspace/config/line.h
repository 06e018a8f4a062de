/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_CONFIG_LINE_H
#define GWNAT_CONFIG_LINE_H

#include "base/util.h"

/* Keys that belong to the file rather than to the model. */
#define KEY_FORMAT "format"
#define KEY_DELETED "deleted"

enum line_type {
	LINE_BLANK,
	LINE_COMMENT,
	LINE_SECTION,
	LINE_ITEM,
	LINE_MALFORMED
};

/* A cursor over the lines of a file, for the reader and the rewriter. */
struct line {
	unsigned int number;
	const char *raw; /* as written, with its line ending */
	size_t raw_length;
	enum line_type type;
	char *key; /* in lower case; of a section, its kind */
	char *value; /* NULL without '='; of a section, its name */
	char *scratch;
};

/*
 * Start with .raw at the text and all else zero. It skips a byte order mark, and frees its memory
 * on returning false.
 */
bool line_next(struct line *line);

/* Cuts a trailing comment off the value. Returns where .raw has it, or NULL. */
const char *line_cut_comment(struct line *line);

#endif
