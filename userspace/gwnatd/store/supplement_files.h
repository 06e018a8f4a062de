/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_STORE_SUPPLEMENT_FILES_H
#define GWNAT_GWNATD_STORE_SUPPLEMENT_FILES_H

#include "gwnatd/store/store.h"
#include "model/supplement.h"

struct supplement supplement_load(struct store *store);
/* Writes what differs from @old. A failure is retried, and refuses nothing. */
void supplement_save(struct store *store, const struct supplement *old,
		     const struct supplement *next);

#endif
