// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/doctor/expectations.h"

#include "base/text.h"
#include "probe/trial.h"

/* Of each kind. */
#define FINDINGS_MAX 20

static void report_faults(struct examination *e, const struct expect_file *file)
{
	const char *fault = file->faults.message;
	char *word = shell_word(file->path);

	for (int i = 0; *fault && i < FINDINGS_MAX; i++) {
		int length = (int)strcspn(fault, "\n");

		fix_by(finding(e, SEVERITY_WARNING, "expect-faulty", "This guards no change: %.*s",
			       length, fault),
		       "${EDITOR:-vi} %s", word);
		fault += length + (fault[length] == '\n');
	}
	free(word);
}

/* Finds a packet of @line that gets another verdict. */
static bool find_breach(struct examination *e, const struct expectation *line, bool passes_blocks,
			struct trial *trial)
{
	for (size_t i = 0; i < expectation_packets(line); i++) {
		*trial = trial_of(line, i, &e->terrain.terrain, e->facts->rules);
		trial->probe.passes_blocks = passes_blocks;
		if (trial_run(trial) != line->verdict)
			return true;
	}
	return false;
}

static void report(struct examination *e, enum severity severity, const char *id,
		   const struct trial *trial)
{
	const struct expectation *line = trial->expectation;
	const char *interface = line->ends[SIDE_SOURCE].interface;
	char from[ADDRESS_TEXT_MAX], to[ADDRESS_TEXT_MAX], number[PROTOCOL_TEXT_MAX], port[8] = "";
	char *outcome = trial_describe(trial), *word = shell_word(interface);

	if (line->port)
		snprintf(port, sizeof(port), "%u/", line->port);
	fix_by(finding(e, severity, id, "%s:%u: \"%.150s\" gets %s.", e->facts->expect->path,
		       line->line, line->text, outcome),
	       "gwctl explain %s %s %s%s%s%s", prefix_text(&trial->probe.source.address, from),
	       trial->probe.name && !strchr(trial->probe.name, '[') ?
		       trial->probe.name :
		       prefix_text(&trial->probe.destination.address, to),
	       port, protocol_text(line->protocol, number), *interface ? " --interface " : "",
	       *interface ? word : "");
	free(outcome);
	free(word);
}

void examine_expectations(struct examination *e)
{
	bool has_blocks = json_array_size(e->facts->supplement->blocks);
	struct expect_file *file = e->facts->expect;
	size_t broken = 0, blocked = 0;
	struct trial trial;

	expect_file_refresh(file, true);
	report_faults(e, file);
	expectations_for_each(line, &file->lines) {
		if (find_breach(e, line, true, &trial)) {
			if (broken++ < FINDINGS_MAX)
				report(e, SEVERITY_ERROR, "expectation-broken", &trial);
		} else if (has_blocks && line->verdict == OUTCOME_ACCEPT &&
			   find_breach(e, line, false, &trial) && blocked++ < FINDINGS_MAX) {
			report(e, SEVERITY_INFO, "expectation-blocked", &trial);
		}
	}
}
