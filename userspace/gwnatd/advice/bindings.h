/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_BINDINGS_H
#define GWNAT_GWNATD_ADVICE_BINDINGS_H

#include "gwnatd/host/host.h"
#include "model/model.h"

/* Why no packet, or none from its own network, comes to a zone by one of its interfaces. */
struct dead_binding {
	bool is_total; /* no packet at all does */
	char *cause, *cure; /* the second is a command */
};

/* Returns whether the binding is dead. If so, the caller frees both texts. */
bool binding_is_dead(const struct host *host, const struct model *model, const struct object *zone,
		     const struct item *binding, struct dead_binding *dead);

#endif
