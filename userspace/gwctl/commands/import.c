// SPDX-License-Identifier: GPL-2.0
/* gwctl import */
#include "gwctl/commands/import.h"

#include <dirent.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "config/parse.h"
#include "config/rewrite.h"
#include "control/protocol.h"
#include "firewalld/xml/files.h"
#include "firewalld/xml/report.h"
#include "firewalld/xml/site.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/plan.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"
#include "model/validate.h"
#include "model/zone.h"

static void print_reports(const json_t *reports, const char *label)
{
	const json_t *report;
	size_t i;

	json_array_foreach(reports, i, report) {
		fprintf(stderr, "gwctl: %s%s", label, json_text(report, "file"));
		if (json_count(report, "line"))
			fprintf(stderr, ":%lld", json_count(report, "line"));
		fprintf(stderr, "%s%s\n", *json_text(report, "file") ? ": " : "",
			json_text(report, "message"));
	}
}

static int check_folder(const char *path, const char *sign)
{
	DIR *folder = opendir(path);
	glob_t found;
	size_t count;

	if (!folder)
		return failure("cannot read %s: %m", path);
	closedir(folder);
	found = import_glob(path, sign);
	count = found.gl_pathc;
	globfree(&found);
	return count ? 0 : failure("%s holds none of firewalld's files; name its folder", path);
}

/* The saved configuration. --check does without a daemon, which would stop firewalld. */
static int ask_for_saved(struct invocation *in, const struct model *shipped, struct model **saved)
{
	json_t *change = in->request;
	int status;

	in->request = json_pack("{s:i}", "version", CONTROL_VERSION);
	in->mute = json_flag(change, "check");
	status = call(in, "export");
	in->mute = false;
	json_decref(in->request);
	in->request = change;
	*saved = status ? NULL :
			  config_parse(json_text(in->result, "text"), "", shipped,
				       &(struct error){ 0 });
	return json_flag(change, "check") ? 0 : status;
}

static bool is_firewalls_own(const struct object *object)
{
	return object->kind == OBJECT_ZONE || object->kind == OBJECT_DIRECT ||
	       (object->kind == OBJECT_POLICY && !streq(object->name, POLICY_CLUSTER_OUT));
}

/* Settings, routes, services and sets stay, unless firewalld has its own. */
static void carry_over(struct import *import, const struct model *saved)
{
	for (size_t i = 0; i < saved->count; i++)
		if (!is_firewalls_own(saved->objects[i]))
			model_put(import->model, saved->objects[i]);
	if (!model_find(saved, OBJECT_POLICY, POLICY_CLUSTER_OUT))
		model_delete(import->model, OBJECT_POLICY, POLICY_CLUSTER_OUT);
}

static void note_replaced(struct import *import, const struct model *saved,
			  const struct model *shipped)
{
	for (size_t i = 0; i < saved->count; i++) {
		const struct object *old = saved->objects[i];
		const struct object *now = model_find(import->model, old->kind, old->name);

		if (old != model_find(shipped, old->kind, old->name) && !object_equal(old, now))
			import_note(import, 0, "gwnat's present %s is %s", old->title,
				    now ? "replaced" : "deleted");
	}
}

/* So that the bridge does not lay the same files over later changes. */
static void mark_as_imported(const char *site)
{
	struct stat given, usual;
	struct error error = { 0 };

	if (stat(site, &given) || stat(FIREWALLD_SITE, &usual) || given.st_dev != usual.st_dev ||
	    given.st_ino != usual.st_ino)
		return;
	if (file_write(IMPORT_MARK_PATH, "", &error))
		fprintf(stderr, "gwctl: note: %s\n", error.message);
	else
		unlink(RECORD_PATH);
}

/* Standard output is for the file, which is of use even if this daemon would not take it now. */
static int ask_for_plan(struct invocation *in)
{
	bool json = in->json;

	in->json = false;
	if (!call(in, "apply") && !json)
		print_plan(stderr, json_object_get(in->result, "plan"));
	in->json = json;
	return in->breaks_expectation ? EXIT_REFUSED : 0;
}

static int deliver(struct invocation *in, const struct import *import, const struct model *shipped,
		   bool partial)
{
	bool refused = json_array_size(import->left_out) && !partial;
	bool check = json_flag(in->request, "check"), has_daemon = in->result;
	struct error error = { 0 };
	char *text = NULL;
	int status = EXIT_REFUSED;

	print_reports(import->left_out, refused ? "" : "left out: ");
	if (refused)
		print_complaint(
			"nothing was changed; mend those, or import the rest with --partial");
	else if (model_validate(import->model, &error))
		print_complaint(error.message);
	else
		text = config_rewrite("", shipped, shipped, import->model);
	if (text) {
		print_reports(import->notes, "note: ");
		json_object_update_new(in->request,
				       json_pack("{s:s, s:s}", "text", text, "file", "the import"));
		status = !check ? call(in, "apply") : has_daemon ? ask_for_plan(in) : 0;
		if (!check && !status)
			mark_as_imported(import->site);
	}
	if (in->json && (!text || !status || check)) {
		json_t *result =
			json_pack("{s:b, s:s?, s:O, s:O, s:O*}", "changed",
				  text && !check && json_flag(in->result, "changed"), "text", text,
				  "left_out", import->left_out, "notes", import->notes, "plan",
				  json_object_get(in->result, "plan"));

		print_json(result);
		json_decref(result);
	} else if (!status && check) {
		fputs(text, stdout);
	} else if (!status) {
		render_change(in);
	}
	free(text);
	return status;
}

static int import_firewalld(struct invocation *in, const char *site, const char *stock,
			    bool partial)
{
	struct model *shipped = config_stock(), *saved;
	struct import import = import_begin(model_copy(shipped), site, stock);
	int status = ask_for_saved(in, shipped, &saved);

	if (!status) {
		if (saved)
			carry_over(&import, saved);
		import_site(&import);
		if (saved)
			note_replaced(&import, saved, shipped);
		status = deliver(in, &import, shipped, partial);
	}
	model_free(import.model);
	import_end(&import);
	model_free(saved);
	model_free(shipped);
	return status;
}

static int run_import(struct invocation *in)
{
	const char *site = argument_at(in, 0), *stock = option_text(in, "stock");

	site = site ? site : FIREWALLD_SITE;
	if (check_folder(site, "{firewalld.conf,direct.xml,zones,policies,services,ipsets}") ||
	    (stock && check_folder(stock, "{zones,services}")))
		return EXIT_REFUSED;
	return import_firewalld(in, site, stock ? stock : FIREWALLD_STOCK,
				option_given(in, "partial"));
}

static const struct option_spec firewalld_options[] = {
	{ "partial", .help = "leave out what cannot be translated, rather than refuse" },
	{ "stock", "DIR", "firewalld's own files, in place of " FIREWALLD_STOCK,
	  .type = OPTION_TEXT },
	CHANGE_OPTIONS,
	{ 0 },
};

static const char description[] =
	"Replaces the zones, policies and direct rules with those of DIR (" FIREWALLD_SITE "),\n"
	"and says where gwnat will act otherwise. --check prints the result as a file, and needs\n"
	"no daemon.";

static const struct command verbs[] = {
	{
		.name = "firewalld",
		.arguments = "[DIR]",
		.max_arguments = 1,
		.summary = "read firewalld's files",
		.description = description,
		.options = firewalld_options,
		.run = run_import,
	},
	{ 0 },
};

const struct command import_commands[] = {
	{
		.name = "import",
		.summary = "take over firewalld's configuration",
		.description = description,
		.verbs = verbs,
	},
	{ 0 },
};
