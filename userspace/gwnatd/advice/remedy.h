/* SPDX-License-Identifier: GPL-2.0 */
/* Tries changes on a copy of the model, narrowest first, until one lets the packet through. */
#ifndef GWNAT_GWNATD_ADVICE_REMEDY_H
#define GWNAT_GWNATD_ADVICE_REMEDY_H

#include "gwnatd/advice/simulate.h"

/* The narrowest gwctl line that gets the packet past the rules, or NULL. */
char *remedy_for(const struct probe *probe, const struct model *model,
		 const struct simulation *sim);

#endif
