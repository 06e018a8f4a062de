// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/site/reload.h"

#include <unistd.h>

#include "base/json.h"
#include "base/log.h"
#include "config/parse.h"
#include "config/rewrite.h"
#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/site/merge.h"
#include "firewalld/dbus/site/record.h"
#include "firewalld/xml/import.h"
#include "model/validate.h"
#include "state/allow_lists.h"

#define FILES_NAMED_MAX 8

struct reload {
	struct call *call;
	enum reload_mode mode;
	json_t *old, *now; /* records */
	const char *changed; /* the files, for a message */
	size_t changed_count;
};

static const json_t *read_gwnat_conf(struct call *call)
{
	return daemon_request(call, "PARSE_ERROR", json_pack("{s:s}", "command", "read-file"));
}

/* Files that are no newer than the import, or else than gwnat.conf, are from before the move. */
static bool make_first_record(struct reload *r)
{
	const json_t *conf = read_gwnat_conf(r->call);
	json_int_t moved = json_count(conf, "modified_usec");
	struct stat mark;
	const char *name;
	json_t *source;

	if (!conf)
		return false;
	if (!stat(IMPORT_MARK_PATH, &mark))
		moved = (json_int_t)file_modified_usec(&mark);
	r->old = call_keep(r->call, json_object());
	json_object_foreach(r->now, name, source) {
		if (json_count(source, "modified_usec") > moved)
			continue;
		json_object_set(source, "items", merge_items_of(r->call, name));
		json_object_set(r->old, name, source);
	}
	if (json_object_size(r->old))
		log_info("%zu files in " FIREWALLD_SITE
			 " are from before the move to gwnat; each counts only once it changes",
			 json_object_size(r->old));
	return true;
}

static void note_change(struct reload *r, const json_t *source)
{
	const char *file = json_text(source, "file");

	if (!r->changed_count++)
		r->changed = file;
	else if (r->changed_count <= FILES_NAMED_MAX + 1)
		r->changed = call_keep_text(r->call, "%s, %s", r->changed,
					    r->changed_count > FILES_NAMED_MAX ? "and more" : file);
}

static void compare_records(struct reload *r)
{
	const char *name;
	json_t *source;

	json_object_foreach(r->now, name, source) {
		const json_t *was = json_object_get(r->old, name);

		if (streq(json_text(was, "hash"), json_text(source, "hash")))
			json_object_set(source, "items", json_object_get(was, "items"));
		else
			note_change(r, source);
	}
	json_object_foreach(r->old, name, source)
		if (!json_object_get(r->now, name))
			note_change(r, source);
}

static bool save_record(struct reload *r, const json_t *record)
{
	struct staged_file staged = { 0 };
	struct error error = { 0 };

	if (record_stage(&staged, record, &error) || file_publish(&staged, &error))
		call_note_refusal(r->call, "COMMAND_FAILED", "%s", error.message);
	file_discard(&staged);
	return !error.count;
}

static bool read_records(struct reload *r)
{
	struct error error = { 0 };

	r->now = call_keep(r->call, record_scan(&error));
	r->old = call_keep(r->call, record_read(&error));
	if (error.count)
		return call_refuse(r->call, "PARSE_ERROR", "%s", error.message);
	/* At once, as the next change to gwnat.conf would make a faulty new file look old. */
	if (!r->old && (!make_first_record(r) || !save_record(r, r->old)))
		return false;
	/* To remove the whole folder is to clear up after firewalld, and deletes no zone. */
	if (access(FIREWALLD_SITE, F_OK))
		r->now = r->old;
	else
		compare_records(r);
	return true;
}

static json_t *plain_request(const struct reload *r)
{
	return r->mode == RELOAD_IF_CHANGED ? NULL : json_pack("{s:s}", "command", "reload");
}

static json_t *request_for(struct reload *r, const json_t *conf, const struct model *saved,
			   struct model *next)
{
	json_t *warnings = call_keep(r->call, json_array()), *request, *warning;
	struct error error = { 0 };
	char *text;
	size_t i;

	if (!merge_sources(r->call, next, r->old, r->now))
		return NULL;
	if (model_validate(next, &error))
		return call_refuse(r->call, "PARSE_ERROR", "%s: %s", r->changed, error.message);
	keep_allow_lists(saved, next, warnings);
	json_array_foreach(warnings, i, warning)
		log_warning("%s", json_string_value(warning));
	if (model_equal(saved, next))
		return plain_request(r);
	text = config_rewrite(json_text(conf, "text"), r->call->bridge->stock, saved, next);
	request = json_pack("{s:s, s:s, s:s, s:s}", "command", "apply", "text", text, "replaces",
			    json_text(conf, "text"), "file", json_text(conf, "path"));
	free(text);
	return request;
}

/* NULL, without a refusal, if there is nothing to ask of gwnatd. */
static json_t *plan(struct reload *r)
{
	const json_t *conf = read_gwnat_conf(r->call);
	struct error error = { 0 };
	struct model *saved, *next;
	json_t *request;

	if (!conf)
		return NULL;
	saved = config_parse(json_text(conf, "text"), json_text(conf, "path"),
			     r->call->bridge->stock, &error);
	if (!saved)
		return call_refuse(r->call, "PARSE_ERROR", "%s", error.message);
	next = model_copy(saved);
	request = request_for(r, conf, saved, next);
	model_free(next);
	model_free(saved);
	return request;
}

static bool ask(struct reload *r, json_t *request)
{
	if (request && r->mode == RELOAD_CHECK)
		json_object_set(request, "check", json_true());
	return !request || daemon_request(r->call, "PARSE_ERROR", request);
}

static void take_changes(struct reload *r)
{
	struct call *call = r->call;
	json_t *request = call_keep(call, plan(r));
	struct staged_file staged = { 0 };
	struct error error = { 0 };
	char *refusal;

	if (call->refusal)
		return;
	/* Staged first, so that a full disk refuses the reload. */
	if (r->mode == RELOAD_CHECK || !record_stage(&staged, r->now, &error)) {
		if (!ask(r, json_incref(request))) {
			refusal = call->refusal;
			call->refusal =
				xasprintf("%s (with the changes in %s)", refusal, r->changed);
			free(refusal);
		} else if (r->mode != RELOAD_CHECK && !file_publish(&staged, &error)) {
			log_info("took in %s", r->changed);
		}
	}
	if (error.count)
		call_note_refusal(call, "COMMAND_FAILED", "%s", error.message);
	file_discard(&staged);
}

bool site_reload(struct call *call, enum reload_mode mode)
{
	struct reload r = { .call = call, .mode = mode };

	if (!read_records(&r))
		return false;
	if (r.changed_count)
		take_changes(&r);
	else
		ask(&r, plain_request(&r));
	if (mode != RELOAD_CHECK && !call->refusal)
		call->bridge->files_failed = false;
	return !call->refusal;
}
