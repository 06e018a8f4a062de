/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_WAY_OUT_H
#define GWNAT_MODEL_WAY_OUT_H

#include "model/model.h"

/* How much of one zone's traffic may go to another. */
enum way_out {
	WAY_OUT_NONE,
	WAY_OUT_LISTED, /* what policies allow, which may be nothing yet */
	WAY_OUT_ALL, /* all that no rule denies */
};

/* Whether it names both zones, or ANY in place of either. */
bool policy_covers(const struct object *policy, const struct object *from, const struct object *to);
/* Whether it is only for some sources or destinations. */
bool policy_is_narrowed(const struct object *policy);
/* Whether it has an item that lets something through. */
bool policy_allows(const struct object *policy);
/* Its target, or the verdict of a rule for every packet, which comes before that. */
enum target policy_ending(const struct object *policy);
/* Whether its items make it an allow-list for the zones that it names. */
bool policy_looks_like_allow_list(const struct object *policy);

/* The allow-list that takes cluster-out's place between the two, or NULL. */
const struct object *allow_list_between(const struct model *model, const struct object *from,
					const struct object *to);
/* Whether cluster-out is for the pair, whatever other policies there are. */
bool cluster_out_covers(const struct model *model, const struct object *from,
			const struct object *to);
bool cluster_out_applies(const struct model *model, const struct object *from,
			 const struct object *to);
enum way_out way_out_of(const struct model *model, const struct object *from,
			const struct object *to);

#endif
