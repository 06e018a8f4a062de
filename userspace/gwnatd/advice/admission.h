/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_ADMISSION_H
#define GWNAT_GWNATD_ADVICE_ADMISSION_H

#include <jansson.h>

#include "gwnatd/advice/facts.h"
#include "probe/simulate.h"

/* Adds to an explanation the grants and names that put the packet's ends in the deciding rule's sets. */
void describe_admission(json_t *result, const struct facts *facts, const struct probe *probe,
			const struct model *model, const struct simulation *sim);
/* Names the block, if one refuses the packet. */
void describe_block(json_t *result, const struct facts *facts, const struct probe *probe,
		    const struct model *model, const struct simulation *sim);

#endif
