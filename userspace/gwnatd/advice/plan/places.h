/* SPDX-License-Identifier: GPL-2.0 */
/* The networks and addresses between which a plan sends its imagined packets. */
#ifndef GWNAT_GWNATD_ADVICE_PLAN_PLACES_H
#define GWNAT_GWNATD_ADVICE_PLAN_PLACES_H

#include "gwnatd/advice/comparison.h"

struct locality {
	struct prefix network; /* of length 0 for all the outside */
	struct prefix sample; /* an address of it that lies in no smaller place */
	char interface[IFNAMSIZ];
	const struct outlook
		*unrouted_in; /* the side of the change that has no route to it, or NULL */
	bool is_outside;
	bool is_named; /* by the configuration, rather than attached to this host */
};

struct places {
	struct locality *list; /* the widest first */
	size_t count;
	struct address_list published; /* the addresses that port forwards name */
	bool lacks_changed, lacks_others; /* there was no room for them */
};

struct places places_of(struct comparison *comparison);
void places_clear(struct places *places);

#endif
