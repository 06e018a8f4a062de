// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/request.h"

static bool default_zone_masquerades(const struct model *model)
{
	return object_masquerades(zone_default(model));
}

static void warn_of_masquerading_default(struct request *request, const struct model *before,
					 const struct model *after)
{
	if (default_zone_masquerades(after) && !default_zone_masquerades(before))
		request_warn(
			request,
			"the default zone, %s, masquerades: that covers every interface that is "
			"in no zone, inside ones too",
			zone_default(after)->name);
}

static void (*const checks[])(struct request *request, const struct model *before,
			      const struct model *after) = {
	warn_of_masquerading_default,
};

int warn_about_change(struct request *request, const struct model *before,
		       const struct model *after)
{
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
		checks[i](request, before, after);
	return 0;
}
