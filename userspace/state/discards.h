/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_STATE_DISCARDS_H
#define GWNAT_STATE_DISCARDS_H

#include "state/configuration.h"

/* Lists what @old runs without having saved it, and @running does not keep. */
void warn_of_discards(const struct configuration *old, const struct model *running,
		      json_t *warnings);

#endif
