// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/site/conf.h"

#include "base/file.h"
#include "base/json.h"
#include "firewalld/dbus/site/record.h"
#include "firewalld/xml/files.h"

#define CONF_PATH FIREWALLD_SITE "/" SOURCE_CONF

/* The other keys concern only how firewalld does its work. */
static const struct conf_key {
	const char *name, *fallback;
	enum item_id id;
	const char *instead; /* where gwnat can do only what the fallback says */
} conf_keys[] = {
	{ "DefaultZone", "public", .id = ITEM_DEFAULT_ZONE },
	{ "LogDenied", "off", .id = ITEM_LOG_DENIED },
	{ "IPv6_rpfilter", "yes", .id = ITEM_CHECK_UPLINK_SOURCES,
	  "to stop the check for IPv4 too, first run gwctl settings --check-uplink-sources off" },
	{ "Lockdown", "no", .instead = "only root can change gwnat anyway" },
	{ "FlushAllOnReload", "yes", .id = ITEM_FLUSH_ON_RELOAD },
	{ "StrictForwardPorts", "no", .instead = "have the other program publish fewer ports" },
};

json_t *conf_read(struct call *call)
{
	char *text = file_read(CONF_PATH, &(struct error){ 0 });
	struct line line = { .raw = text ? text : "" };
	json_t *values = call_keep(call, json_object());

	while (line_next(&line))
		for (const struct conf_key *key = conf_keys;
		     key < conf_keys + ARRAY_SIZE(conf_keys); key++)
			if (line.type == LINE_ITEM && line.value && *line.value &&
			    !strcasecmp(line.key, key->name) &&
			    !import_misspelling(&line, key->name) &&
			    !json_object_get(values, key->name))
				json_object_set_new(values, key->name, json_string(line.value));
	free(text);
	return values;
}

static const char *value_in(const json_t *values, const struct conf_key *key)
{
	return *json_text(values, key->name) ? json_text(values, key->name) : key->fallback;
}

static bool merge_key(struct call *call, struct model *model, const struct conf_key *key,
		      const char *value)
{
	bool is_off = import_is_off(value);
	struct error error = { 0 };
	struct item *item;

	if (key->instead && is_off != import_is_off(key->fallback) &&
	    (!key->id || object_number(model_settings(model), key->id)))
		return call_refuse(call, "INVALID_VALUE",
				   CONF_PATH ": gwnat has no %s=%s; take it out (%s)", key->name,
				   value, key->instead);
	if (!key->id)
		return true;
	item = item_parse(key->id, value, key->name, 0, &error);
	if (!item)
		return call_refuse(call, "INVALID_VALUE", CONF_PATH ": %s", error.message);
	if (!object_has(model_settings(model), item))
		object_add(model_edit(model, OBJECT_SETTINGS, ""), item);
	item_release(item);
	return true;
}

bool conf_merge(struct call *call, struct model *model, const json_t *old, const json_t *now)
{
	for (const struct conf_key *key = conf_keys; key < conf_keys + ARRAY_SIZE(conf_keys); key++)
		if (!streq(value_in(old, key), value_in(now, key)) &&
		    !merge_key(call, model, key, value_in(now, key)))
			return false;
	return true;
}
