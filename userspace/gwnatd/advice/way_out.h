/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_WAY_OUT_H
#define GWNAT_GWNATD_ADVICE_WAY_OUT_H

#include "model/model.h"

/* The active zones that masquerade, by name. Clear it with dict_clear(). */
struct dict uplinks_of(const struct model *model);
/* One of @uplinks, if @zone reaches none and nothing says so on purpose. */
const struct object *unreached_uplink(const struct model *model, const struct dict *uplinks,
				      const struct object *zone);
/* Whether there is a way, or a policy that shuts it on purpose. */
bool way_out_is_settled(const struct model *model, const struct object *from,
			const struct object *to);

#endif
