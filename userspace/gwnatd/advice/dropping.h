/* SPDX-License-Identifier: GPL-2.0 */
/* Other programs' chains that refuse what gwnat forwards. Only their owner's command mends that. */
#ifndef GWNAT_GWNATD_ADVICE_DROPPING_H
#define GWNAT_GWNATD_ADVICE_DROPPING_H

#include <jansson.h>

#include "foreign/legacy.h"
#include "gwnatd/advice/facts.h"

/* The caller frees the command. */
char *legacy_chain_fix(const struct legacy_chain *chain);
/* Says nothing of the IP versions that @model does not forward. */
void warn_of_dropping_chains(const struct facts *facts, const struct model *model,
			     json_t *warnings);

#endif
