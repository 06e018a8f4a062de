// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/plan/plan.h"

#include "base/json.h"
#include "gwnatd/advice/plan/effects.h"
#include "gwnatd/advice/plan/lines.h"

json_t *plan_of(const struct prospect *prospect)
{
	json_t *plan = json_object();
	struct comparison comparison;
	bool runs, compares;

	plan_lines(plan, prospect);
	runs = json_count(plan, "difference_count");
	compares = runs ? comparison_open(&comparison, prospect) :
			  comparison_open_saved(&comparison, prospect);
	json_object_update_new(plan, json_pack("{s:[], s:b, s:b, s:i}", "effects", "partial", false,
					       "at_reload", !runs, "connections", 0));
	if (compares) {
		plan_effects(plan, &comparison);
		comparison_close(&comparison);
	}
	return plan;
}
