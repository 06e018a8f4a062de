/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_NODES_H
#define GWNAT_GWCTL_NODES_H

/* What gwctl nodes and gwctl top share. */

#include <jansson.h>

#include "gwctl/gwctl.h"
#include "gwctl/table.h"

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

/* Takes the rest of the command line. */
int take_node_view(struct invocation *in, struct node_view *view);
/* Asks again. If in->result held an earlier answer, each node gets its rates since then. */
int sample_nodes(struct invocation *in);
void sort_nodes(json_t *nodes, enum node_order order);
struct table nodes_table(const json_t *nodes);
int print_nodes(struct invocation *in, const struct node_view *view);

#endif
