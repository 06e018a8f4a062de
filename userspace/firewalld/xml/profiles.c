// SPDX-License-Identifier: GPL-2.0
#include "firewalld/xml/profiles.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/text.h"
#include "firewalld/xml/files.h"
#include "firewalld/xml/objects.h"
#include "firewalld/xml/report.h"
#include "model/edit.h"
#include "model/zone.h"

#define VALUE_MAX 128

struct profile {
	char zone[VALUE_MAX], interface[VALUE_MAX];
	unsigned int line; /* of the zone */
	bool manual;
};

static bool is_backup(const char *path)
{
	static const char *const endings[] = { "*~",	   "*.bak",	"*.old",     "*.orig",
					       "*.rpmnew", "*.rpmsave", "*.rpmorig", "*.swp" };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (!fnmatch(endings[i], path, 0))
			return true;
	return false;
}

static void read_setting(struct import *import, struct profile *profile, struct line *line,
			 const char *zone_key)
{
	char *value;

	line_cut_comment(line);
	value = line->value + strspn(line->value, "\"'");
	value[strcspn(value, "\"'")] = '\0';
	if (streq(line->key, "zone") && import_misspelling(line, zone_key)) {
		import_note(import, line->number, "this is no %s, as %s; it binds nothing",
			    zone_key, import_misspelling(line, zone_key));
	} else if (streq(line->key, "zone")) {
		snprintf(profile->zone, VALUE_MAX, "%s", value);
		profile->line = line->number;
	} else if (lists_word(" interface-name device ", line->key)) {
		snprintf(profile->interface, VALUE_MAX, "%s", value);
	} else if (lists_word(" autoconnect onboot ", line->key)) {
		profile->manual = import_is_off(value);
	}
}

static struct profile read_profile(struct import *import, const char *zone_key)
{
	struct error error = { 0 };
	char *text = file_read(import->file, &error);
	struct line line = { .raw = text ? text : "" };
	struct profile profile = { 0 };
	bool relevant = true;

	if (!text)
		import_leave_out(import, 0, "%s, and it may bind an interface", error.message);
	while (line_next(&line)) {
		if (line.type == LINE_SECTION)
			relevant = streq(line.key, "connection");
		else if (relevant && line.type == LINE_ITEM && line.value)
			read_setting(import, &profile, &line, zone_key);
	}
	free(text);
	return profile;
}

static void bind_interface(struct import *import, const struct profile *profile)
{
	const struct object *before = zone_of_interface(import->model, profile->interface);
	struct object *wanted;

	if (!*profile->interface) {
		import_leave_out(
			import, profile->line,
			"this profile names no interface; bind it with: gwctl zone add %s --interface IF",
			profile->zone);
	} else if (!model_find(import->model, OBJECT_ZONE, profile->zone)) {
		import_leave_out(import, profile->line, "there is no zone \"%s\"; mend the profile",
				 profile->zone);
	} else if (profile->manual && object_find(before, ITEM_INTERFACE, profile->interface)) {
		import_note(import, profile->line,
			    "%s stays in %s, as this profile does not start by itself",
			    profile->interface, before->title);
	} else {
		if (object_find(before, ITEM_INTERFACE, profile->interface) &&
		    !streq(before->name, profile->zone))
			import_note(import, profile->line,
				    "%s goes to zone %s, though %s has it too", profile->interface,
				    profile->zone, before->title);
		wanted = object_new(OBJECT_ZONE, profile->zone);
		import_item(import, wanted, ITEM_INTERFACE, profile->line, "%s",
			    profile->interface);
		model_add_items(import->model, wanted);
		object_release(wanted);
	}
}

void import_profiles(struct import *import)
{
	static const struct {
		const char *pattern, *zone_key;
	} forms[] = { { "../sysconfig/network-scripts/ifcfg-*", "ZONE" },
		      { "../NetworkManager/system-connections/*", "zone" } };

	for (size_t f = 0; f < ARRAY_SIZE(forms); f++) {
		glob_t found = import_glob(import->site, forms[f].pattern);

		for (size_t i = 0; i < found.gl_pathc; i++) {
			struct profile profile;

			import->file = found.gl_pathv[i];
			if (is_backup(import->file))
				continue;
			profile = read_profile(import, forms[f].zone_key);
			if (*profile.zone &&
			    !import_skips_label(import, profile.line, profile.interface))
				bind_interface(import, &profile);
		}
		import->file = NULL;
		globfree(&found);
	}
}
