/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_LOOKUP_COMPLETE_H
#define GWNAT_LOOKUP_COMPLETE_H

#include "model/supplement.h"
#include "state/state.h"

struct lookup {
	bool again; /* nothing that is known already will do, unless it is only for a revert */
	bool keeps_unused; /* for a start, which may fall back on another configuration */
	bool needs_good_files; /* or else a faulty one is a warning */
	const char *stem; /* as for feed_read() */
	json_t *warnings; /* may be NULL */
};

/* Gives @supplement the host lists and feeds that the models of @state name. */
int supplement_complete(struct supplement *supplement, const struct state *state,
			const struct lookup *how, struct error *error);

#endif
