/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_NODES_H
#define GWNAT_GWCTL_COMMANDS_NODES_H

#include <jansson.h>

#include "gwctl/cli/invocation.h"
#include "gwctl/common/table.h"

extern const struct command nodes_commands[];

/* The rest is shared with gwctl top. */

enum node_order {
	BY_RATE,
	BY_BYTES,
	BY_CONNECTIONS,
	BY_ADDRESS,
	NODE_ORDER_COUNT
};

extern const char *const node_orders[NODE_ORDER_COUNT];

struct node_view {
	enum node_order order;
	bool names, no_rates;
	unsigned long interval; /* in seconds */
};

/* clang-format off */
#define NODE_VIEW_OPTIONS \
	{ "names", .help = "show host names" }, \
	{ "sort", "rate|bytes|connections|address", "rate is the default", .type = OPTION_TEXT }, \
	{ "interval", "TIME", "over which rates are measured (default 1s)", \
	  .type = OPTION_DURATION }
/* clang-format on */

int read_node_view(const struct invocation *in, struct node_view *view);
/* Asks again. If in->result held an earlier answer, each node gets its rates since then. */
int sample_nodes(struct invocation *in);
void sort_nodes(json_t *nodes, enum node_order order);
struct table nodes_table(const json_t *nodes);
int print_nodes(struct invocation *in, const struct node_view *view);

#endif
