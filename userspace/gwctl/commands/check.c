// SPDX-License-Identifier: GPL-2.0
/* gwctl check */
#include "gwctl/commands/check.h"

#include "base/json.h"
#include "config/parse.h"
#include "gwctl/check/judge.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/input.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"
#include "state/panic.h"

static void add_errors(json_t *result, const struct error *error)
{
	for (const char *text = error->message; *text;) {
		size_t length = strcspn(text, "\n");

		json_array_append_new(json_object_get(result, "errors"),
				      json_stringn(text, length));
		text += length + (text[length] == '\n');
	}
}

/* With the checks that gwctl apply makes of a file by itself. NULL on error. */
static struct model *read_model(const char *path, struct error *error)
{
	char *text = input_text(path, error);
	struct model *stock = config_stock(), *model = NULL;

	if (text && !config_check_not_blank(text, path, error))
		model = config_parse(text, path, stock, error);
	if (model && panic_check_unsaved(model, path, error))
		model_replace(&model, NULL);
	model_free(stock);
	free(text);
	return model;
}

static void judge_by_file(struct invocation *in, const struct model *model, const char *path)
{
	const struct case_files files = { argument_at(in, 0), option_text(in, "hosts") };
	struct error error = { 0 };
	char *text = input_text(path, &error);
	char *hosts = files.hosts_file ? input_text(files.hosts_file, &error) : NULL;
	bool has_files = !error.count;
	struct expectations lines = expectations_parse(text ? text : "", path, &error);

	/* More likely a failed step before this one than a wish to test nothing. */
	if (!error.count && !lines.count)
		fail_with(&error, ERROR_INVALID,
			  "%.200s has no expectation; add a line such as: " EXPECT_EXAMPLE, path);
	add_errors(in->result, &error);
	if (model && has_files)
		judge_model(model, &lines, &files, in->result);
	expectations_clear(&lines);
	free(hosts);
	free(text);
}

static size_t count_holding(const json_t *result)
{
	const json_t *line;
	size_t i, count = 0;

	json_array_foreach(json_object_get(result, "expectations"), i, line)
		count += streq(json_text(line, "result"), "holds");
	return count;
}

static void print_place(const json_t *place)
{
	const json_t *interfaces = json_object_get(place, "interfaces");

	printf("%s is %s", json_text(place, "host"),
	       json_array_size(interfaces) ? "behind " : "the gateway");
	print_joined(interfaces, " or ");
	if (*json_text(place, "zone"))
		printf(", in zone %s", json_text(place, "zone"));
	printf(": %s\n", json_text(place, "because"));
}

static void render_check(const struct invocation *in)
{
	const json_t *lines = json_object_get(in->result, "expectations"), *row;
	size_t i;

	json_array_foreach(json_object_get(in->result, "errors"), i, row)
		print_complaint(json_string_value(row));
	json_array_foreach(json_object_get(in->result, "warnings"), i, row)
		fprintf(stderr, "gwctl: warning: %s\n", json_string_value(row));
	json_array_foreach(json_object_get(in->result, "places"), i, row)
		print_place(row);
	if (i)
		putchar('\n');
	json_array_foreach(lines, i, row)
		if (*json_text(row, "message"))
			printf("%s:%lld: \"%s\" %s %s\n", option_text(in, "expect"),
			       json_count(row, "line"), json_text(row, "text"),
			       streq(json_text(row, "result"), "broken") ? "gets" : "is undecided:",
			       json_text(row, "message"));
	if (i)
		printf("%s is valid, and meets %zu of %zu expectation%s\n", argument_at(in, 0),
		       count_holding(in->result), i, i == 1 ? "" : "s");
	else if (json_flag(in->result, "valid"))
		printf("%s is valid\n", argument_at(in, 0));
}

static int run_check(struct invocation *in)
{
	const char *path = argument_at(in, 0), *expect = option_text(in, "expect"),
		   *hosts = option_text(in, "hosts");
	struct error error = { 0 };
	struct model *model;
	bool passes;

	if (!path)
		return usage_error("name the file to check, or - for standard input");
	if ((expect && streq(path, "-") && streq(expect, "-")) || (hosts && streq(hosts, "-")))
		return usage_error(
			"only FILE or --expect can be standard input; name a file for the other");
	model = read_model(path, &error);
	in->result = json_pack("{s:b, s:b, s:[], s:[], s:[], s:[]}", "passed", false, "valid",
			       model != NULL, "errors", "warnings", "places", "expectations");
	add_errors(in->result, &error);
	if (expect)
		judge_by_file(in, model, expect);
	model_free(model);
	passes = !json_array_size(json_object_get(in->result, "errors")) &&
		 count_holding(in->result) ==
			 json_array_size(json_object_get(in->result, "expectations"));
	json_object_set_new(in->result, "passed", json_boolean(passes));
	print_result(in, render_check);
	return passes ? 0 : EXIT_REFUSED;
}

static const struct option_spec check_options[] = {
	{ "expect", "FILE", "verdicts, one to a line: SOURCE DESTINATION PORT/PROTOCOL VERDICT",
	  .type = OPTION_TEXT },
	{ "hosts", "FILE", "a copy of the gateway's /etc/hosts, in place of this machine's names",
	  .needs = "expect", .type = OPTION_TEXT },
	{ 0 },
};

const struct command check_commands[] = {
	{
		.name = "check",
		.arguments = "FILE",
		.max_arguments = 1,
		.summary = "test a configuration file, with no daemon",
		.description =
			"Checks a configuration file on any machine, with no daemon and no root. With --expect, it\n"
			"says where it takes each address to be. ADDRESS%IF or ADDRESS%host in a line tells it.",
		.options = check_options,
		.run = run_check,
	},
	{ 0 },
};
