// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/conntrack/selection.h"

static bool covers(const struct address_list *wanted, const struct endpoint *end)
{
	return !wanted->count || address_list_has(wanted, &end->address);
}

bool selection_has(const struct selection *s, const struct connection *c)
{
	if (s->port && s->port != c->node.port && s->port != c->public.port &&
	    s->port != c->remote.port)
		return false;
	return covers(&s->publics, &c->public) &&
	       ((covers(&s->nodes, &c->node) && covers(&s->remotes, &c->remote)) ||
		(c->between_nodes && covers(&s->nodes, &c->remote) &&
		 covers(&s->remotes, &c->node)));
}

void selection_clear(struct selection *s)
{
	address_list_clear(&s->nodes);
	address_list_clear(&s->publics);
	address_list_clear(&s->remotes);
}
