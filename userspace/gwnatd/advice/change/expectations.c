// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/change/expectations.h"

#include "base/warnings.h"
#include "probe/trial.h"

struct hearing {
	const struct expect_file *file;
	struct comparison comparison;
	const char *when;
	struct error *error;
	size_t broken, still_broken;
	unsigned int first_still_broken;
};

/* The wrong kind of refusal is not as far off as a packet that gets through. */
static int distance(enum outcome expected, enum outcome verdict)
{
	if (verdict == expected)
		return 0;
	return expected == OUTCOME_ACCEPT || verdict == OUTCOME_ACCEPT ? 2 : 1;
}

static bool is_worse(enum outcome expected, enum outcome before, enum outcome after)
{
	/* What can no longer arrive is kept out. */
	if (after == OUTCOME_NONE && expected != OUTCOME_ACCEPT)
		return false;
	return distance(expected, after) > distance(expected, before);
}

static struct trial try_on(struct outlook *outlook, const struct expectation *e, size_t packet)
{
	struct trial trial = trial_of(e, packet, &outlook->host.terrain, outlook->rules);

	trial_run(&trial);
	return trial;
}

static void refuse(struct hearing *h, const struct trial *trial)
{
	char *outcome;

	h->broken++;
	if (error_is_full(h->error))
		return;
	outcome = trial_describe(trial);
	fail_with(h->error, ERROR_EXPECTATION, "%s:%u: \"%.150s\" would%s get %s", h->file->path,
		  trial->expectation->line, trial->expectation->text, h->when, outcome);
	free(outcome);
}

static void hear(struct hearing *h, const struct expectation *e)
{
	bool holds = true;

	for (size_t i = 0; i < expectation_packets(e); i++) {
		const struct trial after = try_on(&h->comparison.after, e, i);

		if (after.verdict == e->verdict)
			continue;
		if (is_worse(e->verdict, try_on(&h->comparison.before, e, i).verdict,
			     after.verdict)) {
			refuse(h, &after);
			return;
		}
		holds = false;
	}
	if (!holds && !h->still_broken++)
		h->first_still_broken = e->line;
}

static void hear_all(struct hearing *h, json_t *warnings)
{
	h->still_broken = 0;
	expectations_for_each(e, &h->file->lines)
		hear(h, e);
	comparison_close(&h->comparison);
	if (h->still_broken)
		warnings_add(warnings,
			     "%s:%u is broken with or without this change%s; see gwctl doctor",
			     h->file->path, h->first_still_broken,
			     h->still_broken > 1 ? ", and so are later lines" : "");
}

int check_expectations(const struct prospect *prospect, bool again, json_t *warnings,
		       struct error *error)
{
	struct expect_file *file = prospect->facts->expect;
	struct hearing h = { .file = file, .when = "", .error = error };

	expect_file_refresh(file, again);
	if (file->faults.count)
		warnings_add(warnings, "%.*s; until then it guards no change%s",
			     (int)strcspn(file->faults.message, "\n"), file->faults.message,
			     file->faults.count > 1 ? ", and gwctl doctor lists more faults" : "");
	if (file->lines.count && comparison_open(&h.comparison, prospect))
		hear_all(&h, warnings);
	h.when = ", after a reload or a reboot,";
	if (file->lines.count && !h.broken && comparison_open_saved(&h.comparison, prospect))
		hear_all(&h, warnings);
	if (!h.broken)
		return 0;
	return fail_with(error, ERROR_EXPECTATION,
			 "nothing was changed; if you mean this, first edit %s in %s",
			 h.broken > 1 ? "those lines" : "that line", file->path);
}
