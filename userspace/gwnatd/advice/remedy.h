/* SPDX-License-Identifier: GPL-2.0 */
/* Tries changes on a copy of the model, until one lets a refused packet through. */
#ifndef GWNAT_GWNATD_ADVICE_REMEDY_H
#define GWNAT_GWNATD_ADVICE_REMEDY_H

#include "gwnatd/advice/facts.h"
#include "probe/simulate.h"

struct refusal {
	const struct facts *facts;
	const struct probe *probe;
	const struct model *model;
	const struct simulation *sim;
	const struct object *to_zone; /* NULL unless the packet leaves this host */
};

/* A gwctl line that opens the way for its source, destination and port alone; or NULL. */
char *remedy_for(const struct refusal *refusal);

#endif
