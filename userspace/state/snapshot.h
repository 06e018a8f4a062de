/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A state as text, for the next daemon of the same boot. One line of JSON is followed by texts in
 * the configuration file's format, which it points to by offset and length.
 */
#ifndef GWNAT_STATE_SNAPSHOT_H
#define GWNAT_STATE_SNAPSHOT_H

#include "state/state.h"

/* Whether @state is more than its file says. */
bool snapshot_is_needed(const struct state *state);
/* The caller frees it. */
char *snapshot_encode(const struct state *state, const char *boot_id, const struct model *stock);
/*
 * Returns false if @snapshot is faulty or of another boot. @file_text, which may be NULL, is used
 * only if the snapshot leaves its saved text out and has that text's hash.
 */
bool snapshot_decode(struct state *state, const char *snapshot, const char *boot_id,
		     const char *file_text, const struct model *stock);

#endif
