/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_CHANGE_UNTRANSLATED_H
#define GWNAT_GWNATD_ADVICE_CHANGE_UNTRANSLATED_H

#include "gwnatd/advice/change/review.h"

/* Warns if the change lets @zone out by an @uplink that translates only a part of it. */
void warn_of_untranslated(const struct review *review, const struct object *zone,
			  const struct object *uplink);

#endif
