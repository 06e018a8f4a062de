// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/conntrack/selection.h"

static bool covers(const struct prefix *wanted, const struct endpoint *end)
{
	return !wanted->family || prefix_contains(wanted, &end->address);
}

bool selection_has(const struct selection *s, const struct connection *c)
{
	if (s->port && s->port != c->node.port && s->port != c->public.port &&
	    s->port != c->remote.port)
		return false;
	return covers(&s->public, &c->public) &&
	       ((covers(&s->node, &c->node) && covers(&s->remote, &c->remote)) ||
		(c->between_nodes && covers(&s->node, &c->remote) && covers(&s->remote, &c->node)));
}
