// SPDX-License-Identifier: GPL-2.0
/* gwctl doctor */
#include "gwctl/commands/doctor.h"

#include "base/json.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/report.h"
#include "gwctl/common/table.h"

#define INDENT 9
#define WIDTH 80

static size_t count_findings(const json_t *result, const char *severity)
{
	const json_t *finding;
	size_t i, count = 0;

	json_array_foreach(json_object_get(result, "findings"), i, finding)
		count += streq(json_text(finding, "severity"), severity);
	return count;
}

static void print_wrapped(const char *text)
{
	for (int column = WIDTH; *text; text += strspn(text, " ")) {
		int length = (int)strcspn(text, " ");

		if (column + 1 + length > WIDTH)
			column = printf("\n%*s", INDENT - 1, "") - 1;
		column += printf(" %.*s", length, text);
		text += length;
	}
}

static void print_finding(const json_t *finding)
{
	const char *severity = json_text(finding, "severity");

	print_styled(stdout,
		     streq(severity, "error")	? STYLE_BAD :
		     streq(severity, "warning") ? STYLE_DOUBTFUL :
						  STYLE_PLAIN,
		     severity);
	printf("%*s", INDENT - (int)strlen(severity), "");
	print_styled(stdout, STYLE_BOLD, json_text(finding, "id"));
	print_wrapped(json_text(finding, "message"));
	printf("\n%*sFix: %s\n\n", INDENT, "", json_text(finding, "fix"));
}

static void render_findings(const struct invocation *in)
{
	size_t errors = count_findings(in->result, "error"), i;
	size_t warnings = count_findings(in->result, "warning");
	const json_t *finding;

	json_array_foreach(json_object_get(in->result, "findings"), i, finding)
		print_finding(finding);
	if (errors || warnings)
		printf("%zu error%s, %zu warning%s\n", errors, errors == 1 ? "" : "s", warnings,
		       warnings == 1 ? "" : "s");
	else
		puts("Nothing is wrong.");
}

static int run_doctor(struct invocation *in)
{
	int status = call_and_print(in, "doctor", render_findings);

	return status || !count_findings(in->result, "error") ? status : EXIT_REFUSED;
}

const struct command doctor_commands[] = {
	{
		.name = "doctor",
		.summary = "find what breaks or slows it",
		.description =
			"Finds what breaks or slows this gateway, and prints each fix. It changes nothing.\n"
			"A fix by sysctl, ethtool or ip lasts until a reboot. Exit status 1 means an error.",
		.run = run_doctor,
	},
	{ 0 },
};
