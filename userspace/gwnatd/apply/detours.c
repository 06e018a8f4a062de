// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/detours.h"

#include <errno.h>

/* After the administrator's filters. Which one it is says whether gwnat added the clsact qdisc. */
#define ON_OWN_HOOK 0xff47
#define ON_BORROWED_HOOK 0xff48

struct survey {
	const struct detours *wanted;
	uint16_t preference; /* of gwnat's filters, or 0 */
	size_t found, right;
	bool has_others;
};

static void survey_filter(uint16_t preference, const struct detour *detour, void *context)
{
	struct survey *survey = context;

	if (preference != ON_OWN_HOOK && preference != ON_BORROWED_HOOK) {
		survey->has_others = true;
		return;
	}
	survey->preference = preference;
	survey->found += !!detour;
	for (size_t i = 0; detour && i < survey->wanted->count; i++)
		survey->right += detour->through == survey->wanted->list[i].through &&
				 streq(detour->from, survey->wanted->list[i].from);
}

static void remove_all(struct netlink *rtnl, unsigned int device, struct survey *survey)
{
	uint16_t preference = survey->preference;

	detours_delete(rtnl, device, preference);
	filters_read(rtnl, device, TC_H_MIN_INGRESS, survey_filter, survey);
	if (preference == ON_OWN_HOOK && !survey->has_others)
		qdisc_delete(rtnl, (struct tc_place){ device, TC_H_CLSACT, 0 });
}

int detours_apply(struct netlink *rtnl, unsigned int device, const struct queueing *now,
		  const struct detours *wanted)
{
	struct survey survey = { .wanted = wanted };
	bool hooked = streq(now->hook, "clsact");
	int error = 0;

	if (hooked)
		error = filters_read(rtnl, device, TC_H_MIN_EGRESS, survey_filter, &survey);
	if (!wanted->count && survey.preference)
		remove_all(rtnl, device, &survey);
	if (error || !wanted->count ||
	    (survey.found == wanted->count && survey.right == wanted->count))
		return error;

	if (survey.preference)
		detours_delete(rtnl, device, survey.preference);
	else
		survey.preference = hooked ? ON_BORROWED_HOOK : ON_OWN_HOOK;
	if (!hooked)
		error = *now->hook ? -EBUSY : qdisc_add_clsact(rtnl, device);
	if (error)
		return error;
	for (size_t i = 0; !error && i < wanted->count; i++)
		error = detour_add(rtnl, device, survey.preference, &wanted->list[i]);
	if (error)
		remove_all(rtnl, device, &survey);
	return error;
}
