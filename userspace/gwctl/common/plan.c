// SPDX-License-Identifier: GPL-2.0
#include "gwctl/common/plan.h"

#include "base/json.h"
#include "gwctl/common/print.h"

void print_differences_of(FILE *out, const json_t *differences, json_int_t count)
{
	const json_t *difference;
	size_t i;

	json_array_foreach(differences, i, difference) {
		fputs("  ", out);
		print_difference(out, difference);
		fputc('\n', out);
	}
	if (count > (json_int_t)i)
		fprintf(out, "  and %lld more\n", count - (json_int_t)i);
}

void print_plan_effects(FILE *out, const json_t *plan)
{
	const json_t *effects = json_object_get(plan, "effects"), *effect;
	json_int_t count = json_count(plan, "connections");
	size_t i;

	if (!plan)
		return;
	fputs(json_flag(plan, "at_reload") ? "After a reload or a reboot:\n" : "That means:\n",
	      out);
	json_array_foreach(effects, i, effect)
		fprintf(out, "  %s\n", json_text(effect, "message"));
	if (json_flag(plan, "partial"))
		fputs("  there may be more, as not every address and port could be compared\n",
		      out);
	else if (!i)
		fputs("  no network or address gains or loses a way\n", out);
	if (!json_flag(plan, "at_reload"))
		fprintf(out, "  %lld running connection%s would end\n", count,
			count == 1 ? "" : "s");
}

void print_plan(FILE *out, const json_t *plan)
{
	json_int_t running = json_count(plan, "difference_count");
	json_int_t saved = json_count(plan, "saved_difference_count");

	if (running)
		fputs("This would change:\n", out);
	print_differences_of(out, json_object_get(plan, "differences"), running);
	if (saved)
		fputs("This would change in the saved configuration alone:\n", out);
	print_differences_of(out, json_object_get(plan, "saved_differences"), saved);
	if (running || saved)
		print_plan_effects(out, plan);
}
