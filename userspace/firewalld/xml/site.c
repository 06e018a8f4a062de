// SPDX-License-Identifier: GPL-2.0
#include "firewalld/xml/site.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "firewalld/xml/differences.h"
#include "firewalld/xml/direct.h"
#include "firewalld/xml/files.h"
#include "firewalld/xml/objects.h"
#include "firewalld/xml/profiles.h"
#include "firewalld/xml/report.h"

const char *const kind_folders[OBJECT_KIND_COUNT] = {
	[OBJECT_ZONE] = "zones",
	[OBJECT_POLICY] = "policies",
	[OBJECT_SERVICE] = "services",
	[OBJECT_SET] = "ipsets",
};

/* So that the file need not repeat what is shipped. */
static bool means_the_same(const struct object *known, const struct object *read)
{
	struct object *copy = object_copy(read);
	const struct item *description = object_find(copy, ITEM_DESCRIPTION, "");
	bool same;

	if (description)
		object_remove(copy, description);
	if (object_has_any(known, ITEM_DESCRIPTION))
		object_add(copy, (struct item *)object_find(known, ITEM_DESCRIPTION, ""));
	same = object_equal(known, copy);
	object_release(copy);
	return same;
}

/* firewalld joins the files of zones/NAME/ into one zone, which takes the place of a stock one. */
static glob_t find_files(const struct import *import, enum object_kind kind, const char *name)
{
	const char *folders[] = { import->site, import->stock };
	glob_t found = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(folders) && !found.gl_pathc; i++) {
		char *stem = xasprintf("%s/%s/%s", folders[i], kind_folders[kind], name);

		globfree(&found);
		found = import_glob_stem(stem, kind == OBJECT_ZONE ? "{.xml,/*.xml}" : ".xml");
		free(stem);
	}
	return found;
}

/* Whether either folder has the object's file. */
static bool has_file(const struct import *import, enum object_kind kind, const char *name)
{
	glob_t files = find_files(import, kind, name);
	bool found = files.gl_pathc;

	globfree(&files);
	return found;
}

static bool read_files(struct import *import, struct object *object, const glob_t *files)
{
	bool keep = true;

	for (size_t i = 0; i < files->gl_pathc; i++) {
		import->file = files->gl_pathv[i];
		keep &= import_object(import, object);
	}
	return keep;
}

bool import_named(struct import *import, enum object_kind kind, const char *name)
{
	const char *outer = import->file;
	struct error error = { 0 };
	struct object *object = object_parse(kind, name, 0, &error);
	const struct object *known = model_find(import->model, kind, name);
	glob_t files = find_files(import, kind, name);
	bool found = files.gl_pathc;

	import->file = found ? files.gl_pathv[0] : NULL;
	if (found && !object)
		import_leave_out(import, 0, "%s; rename the file", error.message);
	if (found && object && !json_object_get(import->files, object->title)) {
		json_object_set_new(import->files, object->title,
				    json_string_nocheck(import->file));
		if (read_files(import, object, &files) && !(known && means_the_same(known, object)))
			model_put(import->model, object);
	}
	import->file = outer;
	object_release(object);
	globfree(&files);
	return found;
}

void import_references(struct import *import, const struct object *object, bool refresh)
{
	struct reference references[REFERENCES_MAX];
	const struct item *item;

	dict_for_each(item, &object->items) {
		for (size_t i = item_references(item, references); i--;) {
			const struct reference *to = &references[i];
			size_t read_before = json_object_size(import->files);
			struct object *found = model_find(import->model, to->kind, to->name);

			if ((found && !refresh) || zone_name_is_symbolic(to->name))
				continue;
			import_named(import, to->kind, to->name);
			found = model_find(import->model, to->kind, to->name);
			if (!found || json_object_size(import->files) == read_before)
				continue;
			object_hold(found);
			import_references(import, found, refresh);
			object_release(found);
		}
	}
}

/* Without the stock folder, there is no telling. */
static bool may_have_zone(const struct import *import, const char *name)
{
	struct parsed parsed = { 0 };

	return parse_name(name, &parsed) &&
	       (has_file(import, OBJECT_ZONE, name) ||
		model_find(import->model, OBJECT_ZONE, name) || access(import->stock, F_OK));
}

/* firewalld keeps the first line that is spelt right, and its default if that value is wrong. */
static void read_choice(struct import *import, const struct line *line, const char *key,
			enum item_id id, bool is_valid, bool *seen)
{
	if (import_misspelling(line, key)) {
		import_note(import, line->number, "firewalld ignores this %s, as %s; so does gwnat",
			    key, import_misspelling(line, key));
		return;
	}
	if (*seen)
		import_note(import, line->number, "firewalld ignores a second %s; so does gwnat",
			    key);
	else if (!is_valid)
		import_note(import, line->number,
			    "firewalld ignores %s=%.100s, which it does not know; so does gwnat",
			    key, line->value);
	else
		import_item(import, model_edit(import->model, OBJECT_SETTINGS, ""), id,
			    line->number, "%s", line->value);
	*seen = true;
}

static void read_setting(struct import *import, const struct line *line, bool seen[ITEM_ID_COUNT])
{
	const char *key = line->key, *value = line->value;

	if (lists_word(" allowzonedrifting minimalmark automatichelpers ", key))
		import->is_old = true;
	if (streq(key, "defaultzone"))
		read_choice(import, line, "DefaultZone", ITEM_DEFAULT_ZONE,
			    may_have_zone(import, value), &seen[ITEM_DEFAULT_ZONE]);
	else if (streq(key, "logdenied"))
		read_choice(import, line, "LogDenied", ITEM_LOG_DENIED,
			    lists_word(" off all unicast broadcast multicast ", value),
			    &seen[ITEM_LOG_DENIED]);
	else if (streq(key, "lockdown") && !import_is_off(value))
		import_note(import, line->number,
			    "gwnat has no lockdown: any program of root's can change it");
	else if (streq(key, "allowzonedrifting") && !import_is_off(value))
		import_note(
			import, line->number,
			"a packet gets one zone only: what a source's zone does not allow no longer falls "
			"through to its interface's, or to the default zone");
	else if (streq(key, "ipv6_rpfilter") && import_is_off(value))
		import_note(import, line->number,
			    "gwnat checks the route back of IPv6 from outside, unless "
			    "check-uplink-sources is off");
	else if (streq(key, "rfc3964_ipv4") && !import_is_off(value))
		import_note(import, line->number,
			    "gwnat does not filter 6to4 addresses of private networks");
	else if (streq(key, "strictforwardports") && !import_is_off(value))
		import_note(
			import, line->number,
			"gwnat accepts the ports that other programs forward, such as a container's");
}

static void read_settings(struct import *import)
{
	struct object *settings = model_edit(import->model, OBJECT_SETTINGS, "");
	char *path = xasprintf("%s/firewalld.conf", import->site);
	struct error error = { 0 };
	char *text = file_read(path, &error);
	struct line line = { .raw = text ? text : "" };
	bool names_back_end = false, seen[ITEM_ID_COUNT] = { 0 };

	import->file = path;
	json_object_set_new(import->files, settings->title, json_string_nocheck(path));
	if (!text)
		import_leave_out(import, 0, "%s", error.message);
	if (!streq(object_text(settings, ITEM_DEFAULT_ZONE), "public"))
		import_item(import, settings, ITEM_DEFAULT_ZONE, 0, "public");
	while (line_next(&line)) {
		if (line.type != LINE_ITEM || !line.value || !*line.value)
			continue;
		read_setting(import, &line, seen);
		if (streq(line.key, "firewallbackend")) {
			names_back_end = true;
			import->uses_iptables = !strcasecmp(line.value, "iptables");
		}
	}
	import->uses_iptables |= import->is_old && !names_back_end;
	import->file = NULL;
	free(text);
	free(path);
}

static void read_folder(struct import *import, const char *folder, enum object_kind kind,
			const char *pattern)
{
	glob_t found = import_glob(folder, pattern);

	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *name = basename(found.gl_pathv[i]);

		name[strlen(name) - strlen(".xml")] = '\0';
		import_named(import, kind, name);
	}
	globfree(&found);
}

static void read_combined_zones(struct import *import)
{
	glob_t found = import_glob(import->site, "zones/*/*.xml");

	for (size_t i = 0; i < found.gl_pathc; i++) {
		*strrchr(found.gl_pathv[i], '/') = '\0';
		import_named(import, OBJECT_ZONE, basename(found.gl_pathv[i]));
	}
	globfree(&found);
}

static void note_unread_files(struct import *import)
{
	glob_t found = import_glob(import->site, "{helpers,icmptypes}/*.xml");

	for (size_t i = 0; i < found.gl_pathc; i++) {
		import->file = found.gl_pathv[i];
		import_note(import, 0,
			    "this is not read: gwnat has only its own helpers and ICMP types");
	}
	import->file = NULL;
	globfree(&found);
}

static bool is_dangling(struct import *import, const struct object *object, const struct item *item)
{
	struct reference references[REFERENCES_MAX];

	for (size_t i = item_references(item, references); i--;) {
		const struct reference *to = &references[i];

		if (model_find(import->model, to->kind, to->name) ||
		    (object->kind == OBJECT_POLICY && zone_name_is_symbolic(to->name)))
			continue;
		if (import->is_old && to->kind == OBJECT_SERVICE && !access(import->stock, F_OK) &&
		    !has_file(import, to->kind, to->name)) {
			import_note(
				import, item->line,
				"there is no service \"%s\", so firewalld 0.6 ignores this; so does gwnat",
				to->name);
			return true;
		}
		import_leave_out(
			import, item->line,
			"%s: there is no %s \"%s\"; add its file, or remove this", object->title,
			to->kind == OBJECT_SET ? "ipset" : object_classes[to->kind].name, to->name);
		return true;
	}
	return false;
}

static bool is_taken(struct import *import, struct dict *owners, struct object *zone,
		     const struct item *item)
{
	const struct object *owner = dict_get(owners, item->key);

	if (owner)
		import_leave_out(import, item->line, "%s %s is in %s too; remove it from one",
				 item_kind(item)->name, item->text, owner->title);
	else
		dict_add(owners, item->key, zone);
	return owner;
}

/* What the model's own checks would refuse, told by file and line. */
static void remove_what_cannot_hold(struct import *import)
{
	struct model *read = model_copy(import->model);
	struct dict owners = { 0 };

	for (size_t i = 0; i < read->count; i++) {
		struct object *object = read->objects[i];
		const struct item *item;

		import->file = json_string_value(json_object_get(import->files, object->title));
		dict_for_each(item, &object->items)
			if (is_dangling(import, object, item) ||
			    (item_kind(item)->exclusive && is_taken(import, &owners, object, item)))
				object_remove(model_edit(import->model, object->kind, object->name),
					      item);
	}
	import->file = NULL;
	dict_clear(&owners);
	model_free(read);
}

static void read_references(struct import *import)
{
	struct model *read = model_copy(import->model);

	for (size_t i = 0; i < read->count; i++)
		if (read->objects[i]->kind != OBJECT_SERVICE ||
		    json_object_get(import->files, read->objects[i]->title))
			import_references(import, read->objects[i], true);
	model_free(read);
}

void import_site(struct import *import)
{
	const char *folders[] = { import->site, import->stock };

	read_settings(import);
	if (access(import->stock, F_OK))
		import_note(
			import, 0,
			"%s is missing, so gwnat's own zones and services stand in for firewalld's; if they "
			"differed there, name a copy with --stock",
			import->stock);
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		read_folder(import, folders[i], OBJECT_ZONE, "zones/*.xml");
		read_folder(import, folders[i], OBJECT_POLICY, "policies/*.xml");
	}
	read_combined_zones(import);
	note_unread_files(import);
	read_folder(import, import->site, OBJECT_SERVICE, "services/*.xml");
	read_folder(import, import->site, OBJECT_SET, "ipsets/*.xml");
	import_direct_rules(import);
	read_references(import);
	remove_what_cannot_hold(import);
	import_profiles(import);
	import_note_differences(import);
}
