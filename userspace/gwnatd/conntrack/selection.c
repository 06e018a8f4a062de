// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/conntrack/selection.h"

static bool covers(const struct prefix *wanted, const struct endpoint *end)
{
	return !wanted->family || prefix_contains(wanted, &end->address);
}

static bool has_node(const struct selection *s, const struct endpoint *end)
{
	return !s->nodes.count || address_list_has(&s->nodes, &end->address);
}

bool selection_has(const struct selection *s, const struct connection *c)
{
	if (s->port && s->port != c->node.port && s->port != c->public.port &&
	    s->port != c->remote.port)
		return false;
	return covers(&s->public, &c->public) &&
	       ((has_node(s, &c->node) && covers(&s->remote, &c->remote)) ||
		(c->between_nodes && has_node(s, &c->remote) && covers(&s->remote, &c->node)));
}
