// SPDX-License-Identifier: GPL-2.0
#include "gwctl/common/table.h"

#include <unistd.h>

#define GAP 2

static bool wants_colour(void)
{
	static int wanted = -1;
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

	if (wanted < 0)
		wanted = isatty(STDOUT_FILENO) && !(refusal && *refusal) && terminal &&
			 !streq(terminal, "dumb");
	return wanted;
}

void print_styled(FILE *out, enum style style, const char *text)
{
	static const int codes[] = {
		[STYLE_BOLD] = 1, [STYLE_GOOD] = 32, [STYLE_DOUBTFUL] = 33, [STYLE_BAD] = 31
	};

	if (style && out == stdout && wants_colour())
		fprintf(out, "\033[%dm%s\033[0m", codes[style], text);
	else
		fputs(text, out);
}

void table_text_column(struct table *table, const char *heading)
{
	table->columns++;
	table_add(table, "%s", heading)->style = STYLE_BOLD;
}

void table_number_column(struct table *table, const char *heading)
{
	table->to_the_right[table->columns] = true;
	table_text_column(table, heading);
}

struct cell *table_add(struct table *table, const char *format, ...)
{
	int *width = &table->widths[table->count % table->columns];
	struct cell *cell = array_push(table->cells, table->count);
	va_list arguments;

	va_start(arguments, format);
	*cell = (struct cell){ xvasprintf(format, arguments), STYLE_PLAIN };
	va_end(arguments);
	if ((int)strlen(cell->text) > *width)
		*width = (int)strlen(cell->text);
	return cell;
}

static void add_quantity(struct table *table, double quantity, const char *unit)
{
	const char *prefix = "kMGTPE";

	if (quantity < 999.5) {
		table_add(table, "%.0f  %s", quantity, unit);
		return;
	}
	for (quantity /= 1000; quantity >= 999.95 && prefix[1]; prefix++)
		quantity /= 1000;
	table_add(table, "%.1f %c%s", quantity, *prefix, unit);
}

void table_add_bytes(struct table *table, double bytes)
{
	add_quantity(table, bytes, "B");
}

void table_add_rate(struct table *table, double bytes_a_second)
{
	add_quantity(table, 8 * bytes_a_second, "bit/s");
}

size_t table_rows(const struct table *table)
{
	return table->count / table->columns;
}

void table_print_row(const struct table *table, size_t row, FILE *out)
{
	const struct cell *cells = &table->cells[row * table->columns];
	int owed = 0; /* spaces, which no line ends with */

	for (size_t i = 0; i < table->columns; i++) {
		int spare = table->widths[i] - (int)strlen(cells[i].text);

		owed += table->to_the_right[i] ? spare : 0;
		if (*cells[i].text) {
			fprintf(out, "%*s", owed, "");
			print_styled(out, cells[i].style, cells[i].text);
			owed = 0;
		}
		owed += GAP + (table->to_the_right[i] ? 0 : spare);
	}
}

void table_finish(struct table *table)
{
	for (size_t row = 0; row < table_rows(table); row++) {
		table_print_row(table, row, stdout);
		putchar('\n');
	}
	table_free(table);
}

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->cells[i].text);
	free(table->cells);
	*table = (struct table){ 0 };
}
