// SPDX-License-Identifier: GPL-2.0
#include "gwctl/check/judge.h"

#include "base/warnings.h"
#include "gwctl/check/sketch.h"
#include "gwctl/check/supply.h"
#include "probe/expected_names.h"
#include "probe/reason.h"

/* Uses up @message. */
static json_t *row_of(const struct expectation *e, const char *result, enum outcome verdict,
		      char *message)
{
	json_t *row = json_pack("{s:I, s:s, s:s, s:s?, s:s*}", "line", (json_int_t)e->line, "text",
				e->text, "result", result, "verdict",
				verdict ? verdict_name(verdict) : NULL, "message", message);

	free(message);
	return row;
}

static json_t *judge_line(struct sketch *sketch, const struct expectation *e)
{
	if (e->failure)
		return row_of(e, "undecided", OUTCOME_NONE, xstrdup(e->failure));
	for (size_t i = 0; i < expectation_packets(e); i++) {
		struct trial trial = trial_of(e, i, &sketch->terrain, sketch->rules);
		char *doubt = sketch_try(sketch, &trial);

		if (doubt)
			return row_of(e, "undecided", OUTCOME_NONE, doubt);
		if (trial.verdict == OUTCOME_NONE)
			return row_of(
				e, "undecided", OUTCOME_NONE,
				xstrdup("no route leads back to such a source; write %IF after it"));
		if (trial.verdict != e->verdict)
			return row_of(e, "broken", trial.verdict, trial_describe(&trial));
	}
	return row_of(e, "holds", e->verdict, NULL);
}

static void warn_of_stand_in(const struct expectation *e, json_t *warnings)
{
	const struct expected_end *to = &e->ends[SIDE_DESTINATION];

	if (to->has_stand_in)
		warnings_add(
			warnings,
			"%s has no address here, so it counts by its name, as a server outside",
			to->host);
}

void judge_model(const struct model *model, struct expectations *lines,
		 const struct case_files *files, json_t *result)
{
	json_t *warnings = json_object_get(result, "warnings"), *place;
	struct supplement supplement =
		supply_model(model, files->config_path, files->hosts_file, warnings);
	struct sketch sketch;
	const char *key;

	expectations_look_up(lines, &(struct name_sources){ files->hosts_file, model });
	sketch_open(&sketch, model, &supplement, lines);
	expectations_for_each(e, lines) {
		warn_of_stand_in(e, warnings);
		json_array_append_new(json_object_get(result, "expectations"),
				      judge_line(&sketch, e));
	}
	json_object_foreach(sketch.places, key, place)
		json_array_append(json_object_get(result, "places"), place);
	sketch_close(&sketch);
	supplement_clear(&supplement);
}
