// SPDX-License-Identifier: GPL-2.0
/* gwctl top */
#include "gwctl/commands/top.h"

#include <curses.h>
#include <unistd.h>

#include "base/json.h"
#include "gwctl/commands/nodes.h"
#include "gwctl/common/names.h"
#include "gwctl/common/report.h"

#define HEADING_LINE 2
#define FIRST_LINE (HEADING_LINE + 1)
#define FIRST_INTERVAL_USEC 300000

struct screen {
	struct invocation *in;
	struct node_view view;
	long first_row;
	bool stale; /* the daemon does not answer */
};

/* A narrow terminal cuts the line off. */
static void draw_row(int line, const struct table *table, size_t row, attr_t attributes)
{
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	table_print_row(table, row, out);
	fprintf(out, "%*s", COLS, "");
	fclose(out);
	attrset(attributes);
	mvaddnstr(line, 0, text, COLS);
	attrset(A_NORMAL);
	free(text);
}

static void draw_summary(const struct screen *s, const json_t *nodes)
{
	struct table table = { .columns = 6 };
	json_int_t connections = 0;
	double out = 0, in = 0;
	const json_t *node;
	size_t i;

	json_array_foreach(nodes, i, node) {
		out += json_number_value(json_object_get(node, "out_rate"));
		in += json_number_value(json_object_get(node, "in_rate"));
		connections += json_count(node, "connections");
	}
	table_add(&table, "Nodes %zu", json_array_size(nodes));
	table_add(&table, "Connections %lld", connections);
	table_add(&table, "Out");
	table_add_rate(&table, out);
	table_add(&table, "In");
	table_add_rate(&table, in);
	draw_row(0, &table, 0, A_BOLD);
	table_free(&table);
	mvaddnstr(1, 0, s->stale ? "gwnatd does not answer; these figures are old" : s->in->warning,
		  COLS);
}

static long page_rows(void)
{
	return LINES - FIRST_LINE - 1;
}

static void draw(struct screen *s)
{
	json_t *nodes = json_object_get(s->in->result, "nodes");
	long count = (long)json_array_size(nodes);
	struct table table;
	char keys[96];

	sort_nodes(nodes, s->view.order);
	if (s->view.names)
		add_names(nodes, "address", "name", 0);
	for (long i = 0; !s->view.names && i < count; i++)
		json_object_del(json_array_get(nodes, i), "name");
	s->first_row = s->first_row > count - page_rows() ? count - page_rows() : s->first_row;
	s->first_row = s->first_row < 0 ? 0 : s->first_row;

	erase();
	draw_summary(s, nodes);
	table = nodes_table(nodes);
	draw_row(HEADING_LINE, &table, 0, A_REVERSE);
	for (long row = 0; row < page_rows() && s->first_row + row < count; row++)
		draw_row(FIRST_LINE + (int)row, &table, 1 + s->first_row + row, A_NORMAL);
	table_free(&table);
	snprintf(keys, sizeof(keys),
		 "By %s.  r rate  b bytes  c connections  a address  n names  q quit",
		 node_orders[s->view.order]);
	mvaddnstr(LINES - 1, 0, keys, COLS - 1);
	refresh();
}

static void press(struct screen *s, int key)
{
	for (enum node_order order = 0; order < NODE_ORDER_COUNT; order++)
		if (key == node_orders[order][0])
			s->view.order = order;
	s->view.names ^= key == 'n';
	s->first_row += (key == KEY_DOWN) - (key == KEY_UP);
	s->first_row += page_rows() * ((key == KEY_NPAGE) - (key == KEY_PPAGE));
	if (key == KEY_HOME)
		s->first_row = 0;
}

/* It outlives a restart of the daemon. */
static void keep_showing(struct screen *s)
{
	uint64_t due = clock_usec(CLOCK_MONOTONIC) + FIRST_INTERVAL_USEC;

	for (int key = ERR; key != 'q' && isatty(STDIN_FILENO); key = getch()) {
		uint64_t now = clock_usec(CLOCK_MONOTONIC);

		if (now >= due) {
			s->stale = sample_nodes(s->in);
			now = clock_usec(CLOCK_MONOTONIC);
			due = now + s->view.interval * USEC_PER_SECOND;
		}
		press(s, key);
		draw(s);
		timeout((int)((due - now > USEC_PER_SECOND ? USEC_PER_SECOND : due - now) / 1000) +
			1);
	}
}

static int run_top(struct invocation *in)
{
	struct screen s = { .in = in };
	SCREEN *terminal;
	int status;

	if (read_node_view(in, &s.view))
		return EXIT_USAGE;
	if (in->json || !isatty(STDOUT_FILENO) || !isatty(STDIN_FILENO))
		return print_nodes(in, &s.view);
	status = sample_nodes(in);
	if (status)
		return status;
	terminal = newterm(NULL, stdout, stdin);
	if (!terminal) {
		print_complaint("this kind of terminal is unknown; set TERM, or use gwctl nodes");
		return EXIT_REFUSED;
	}
	cbreak();
	noecho();
	keypad(stdscr, TRUE);
	curs_set(0);
	in->quiet = in->mute = true;
	keep_showing(&s);
	endwin();
	delscreen(terminal);
	return 0;
}

static const struct option_spec top_options[] = { NODE_VIEW_OPTIONS, { 0 } };

const struct command top_commands[] = {
	{
		.name = "top",
		.summary = "the same, as a live view",
		.description =
			"What each inside address has sent out and received, closed connections included.\n"
			"Keys: r, b, c and a sort; n shows names; arrows scroll; q quits.\n"
			"Without a terminal, or with --json, it prints once, as gwctl nodes does.",
		.options = top_options,
		.run = run_top,
	},
	{ 0 },
};
