// SPDX-License-Identifier: GPL-2.0
/* Puts the two files in place, but never over what somebody else wrote or edited. */
#include "gwctl/ha/write.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/json.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/report.h"
#include "gwctl/ha/configurations.h"
#include "gwctl/ha/stock.h"

#define STOCK_SUFFIX ".dist"
#define SEAL_START "# Written by gwctl ha write "
#define SEAL SEAL_START "(%016" PRIx64 "). Edit [ha] in gwnat.conf, and not this file.\n"

struct output {
	const char *path, *service;
	char *text, *old;
	bool is_stock; /* the old one is the package's example, which is kept beside it */
	struct staged_file staged;
};

/* Frees @body. */
static char *sealed(char *body)
{
	char *text = xasprintf(SEAL "%s", hash_bytes(body, strlen(body)), body);

	free(body);
	return text;
}

static bool is_intact(const char *text)
{
	char *again = sealed(xstrdup(strchr(text, '\n') ? strchr(text, '\n') + 1 : ""));
	bool same = streq(again, text);

	free(again);
	return same;
}

static void prepare(struct output outputs[2], const struct group *group, struct error *error)
{
	outputs[0] = (struct output){ .path = group->conntrackd_file,
				      .service = "conntrackd",
				      .text = sealed(conntrackd_configuration(group)) };
	outputs[1] = (struct output){ .path = group->keepalived_file,
				      .service = "keepalived",
				      .text = sealed(keepalived_configuration(group)) };
	for (size_t i = 0; i < 2; i++)
		outputs[i].old = file_read(outputs[i].path, error);
}

static void discard(struct output *output)
{
	file_discard(&output->staged);
	free(output->text);
	free(output->old);
}

static bool differs(const struct output *output)
{
	return !output->old || !streq(output->old, output->text);
}

void find_outdated(const struct group *group, json_t *problems)
{
	struct output outputs[2];

	prepare(outputs, group, &(struct error){ 0 });
	for (size_t i = 0; i < ARRAY_SIZE(outputs); i++) {
		if (differs(&outputs[i]))
			json_array_append_new(
				problems,
				json_sprintf("%s's file does not match [ha] and this host's "
					     "addresses; run gwctl ha write",
					     outputs[i].service));
		discard(&outputs[i]);
	}
}

/* keepalived splits a command at spaces, and expands some other characters. */
static void check_path(const char *path, struct error *error)
{
	const char *c = path;

	while (*c && (isalnum((unsigned char)*c) || strchr("/._-+", *c)))
		c++;
	if (*c || *path != '/')
		fail_with(
			error, ERROR_INVALID,
			"%.200s: keepalived needs a path that starts with /, in letters, digits and "
			"._-+ only",
			path);
}

static void check_owner(struct output *output, struct error *error)
{
	if (!output->old || !*output->old || is_intact(output->old))
		return;
	output->is_stock = file_is_stock(output->path);
	if (!output->is_stock)
		fail_with(error, ERROR_CONFLICT,
			  "%s %s; move it away, or name another file with --%s", output->path,
			  strstr(output->old, SEAL_START) ? "was edited since gwctl wrote it" :
							    "was not written by gwctl",
			  output->service);
}

static void keep_stock(const struct output *output, struct error *error)
{
	char *path = xasprintf("%s" STOCK_SUFFIX, output->path);

	file_write(path, output->old, error);
	free(path);
}

static void refuse_unready_host(const struct group *group, struct error *error)
{
	json_t *problems = json_array(), *problem;
	size_t i;

	group_check_interfaces(group, problems);
	json_array_foreach(problems, i, problem)
		fail_with(error, ERROR_CONFLICT, "%s", json_string_value(problem));
	json_decref(problems);
}

static void render_written(const struct invocation *in)
{
	const json_t *file;
	size_t i;

	json_array_foreach(json_object_get(in->result, "files"), i, file) {
		if (!json_flag(file, "changed"))
			printf("%s is up to date\n", json_text(file, "path"));
		else if (!json_flag(in->result, "written"))
			printf("%s would be written\n", json_text(file, "path"));
		else
			printf("wrote %s; now run: systemctl %s %s\n", json_text(file, "path"),
			       i ? "reload-or-restart" : "restart", json_text(file, "service"));
	}
}

int write_configurations(struct invocation *in, const struct group *group)
{
	bool check = option_given(in, "check");
	struct output outputs[2], *output, *end = outputs + ARRAY_SIZE(outputs);
	json_t *files = json_array();
	struct error error = { 0 };

	if (!group->is_named)
		refuse_unready_host(group, &error);
	check_path(group->gwctl, &error);
	check_path(group->keepalived_file, &error);
	check_path(group->conntrackd_file, &error);
	if (streq(group->conntrackd_file, group->keepalived_file))
		fail_with(&error, ERROR_INVALID, "keepalived and conntrackd each need a file");
	prepare(outputs, group, &error);
	for (output = outputs; output < end; output++)
		check_owner(output, &error);
	for (output = outputs; output < end && !error.count && !check; output++) {
		if (output->is_stock)
			keep_stock(output, &error);
		if (differs(output))
			file_stage(&output->staged, output->path, output->text, FILE_DURABLE,
				   &error);
	}
	for (output = outputs; output < end; output++) {
		if (!error.count && output->staged.temporary &&
		    !file_publish(&output->staged, &error))
			file_sync_folder(output->path);
		json_array_append_new(files,
				      json_pack("{s:s, s:s, s:b}", "path", output->path, "service",
						output->service, "changed", differs(output)));
		discard(output);
	}
	json_decref(in->result);
	in->result = json_pack("{s:s, s:b, s:o}", "member", group->self->name, "written", !check,
			       "files", files);
	if (error.count)
		print_complaint(error.message);
	else
		print_result(in, render_written);
	return error.count ? EXIT_REFUSED : 0;
}
