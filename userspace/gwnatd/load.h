/* SPDX-License-Identifier: GPL-2.0 */
/* apply and reload. */
#ifndef GWNAT_GWNATD_LOAD_H
#define GWNAT_GWNATD_LOAD_H

#include "gwnatd/transaction.h"
#include "state/change.h"

/*
 * Both make a text the whole configuration: @text, or the file's. @transaction says whether that
 * is only a check, and takes the outcome.
 */
int load_text(struct gateway *gateway, const struct change *change, const char *text,
	      const char *name, struct transaction *transaction, struct error *error);
int load_file(struct gateway *gateway, const struct change *change, struct transaction *transaction,
	      struct error *error);

#endif
