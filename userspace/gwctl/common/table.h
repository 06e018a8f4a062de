/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMON_TABLE_H
#define GWNAT_GWCTL_COMMON_TABLE_H

#include "base/util.h"

#define TABLE_COLUMNS_MAX 12

enum style {
	STYLE_PLAIN,
	STYLE_BOLD,
	STYLE_GOOD,
	STYLE_DOUBTFUL,
	STYLE_BAD,
};

struct cell {
	char *text;
	enum style style;
};

/* Columns as wide as their cells, which are ASCII. Row 0 holds the headings. */
struct table {
	size_t columns;
	bool to_the_right[TABLE_COLUMNS_MAX];
	int widths[TABLE_COLUMNS_MAX];
	struct cell *cells;
	size_t count;
};

/* Columns are added before any cell. */
void table_text_column(struct table *table, const char *heading);
void table_number_column(struct table *table, const char *heading);
/* Cells fill the rows from left to right. */
struct cell *table_add(struct table *table, const char *format, ...) PRINTF(2, 3);
/* In kB, MB and so on. */
void table_add_bytes(struct table *table, double bytes);
/* In kbit/s, Mbit/s and so on. */
void table_add_rate(struct table *table, double bytes_a_second);

size_t table_rows(const struct table *table);
void table_print_row(const struct table *table, size_t row, FILE *out);
/* Prints it all, and frees it. */
void table_finish(struct table *table);
void table_free(struct table *table);

/* Styles show only on a terminal. */
void print_styled(FILE *out, enum style style, const char *text);

#endif
