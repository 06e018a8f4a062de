// SPDX-License-Identifier: GPL-2.0
#include "gwctl/check/supply.h"

#include <libgen.h>
#include <unistd.h>

#include "base/warnings.h"
#include "lookup/feeds.h"
#include "lookup/hosts.h"

struct supply {
	struct supplement supplement;
	const char *config_path, *hosts_file;
	json_t *warnings;
};

static void supply_hosts(struct supply *s, const struct object *object, const struct item *item)
{
	struct error error = { 0 };
	json_t *addresses;

	if (json_object_get(s->supplement.hosts, item->text))
		return;
	addresses = hosts_resolve_in(s->hosts_file, item->text, item_kind(item)->name, 0, &error);
	if (!addresses)
		warnings_add(s->warnings, "%s: %s; it counts as empty%s", object->title,
			     error.message,
			     s->hosts_file ?
				     "" :
				     ", unless --hosts names a copy of the gateway's /etc/hosts");
	json_object_set_new(s->supplement.hosts, item->text, addresses ? addresses : json_array());
}

/* A repository keeps a copy beside the configuration. */
static void supply_feed(struct supply *s, const struct object *set, const char *path)
{
	char *beside =
		xasprintf("%s/%s", dirname(strdupa(s->config_path)), basename(strdupa(path)));
	bool takes_copy = access(path, F_OK) && !access(beside, F_OK);
	struct supplement scratch = { 0 };
	struct feed feed = *feed_read(&scratch, takes_copy ? beside : path, NULL, NULL);

	if (feed.failure)
		warnings_add(
			s->warnings,
			"%s: %s; it counts as empty, unless a good copy lies beside the configuration",
			set->title, feed.failure);
	else if (takes_copy)
		warnings_add(
			s->warnings,
			"%s: this machine has no %s, so the copy beside the configuration was read",
			set->title, path);
	feed.path = (char *)path;
	supplement_put_feed(&s->supplement, &feed);
	supplement_clear(&scratch);
	free(beside);
}

struct supplement supply_model(const struct model *model, const char *config_path,
			       const char *hosts_file, json_t *warnings)
{
	struct supply s = { supplement_new(), config_path, hosts_file, warnings };
	const struct item *item;

	for (size_t i = 0; i < model->count; i++) {
		const struct object *object = model->objects[i];

		dict_for_each(item, &object->items) {
			if (item_is_host_list(item))
				supply_hosts(&s, object, item);
			else if (item->id == ITEM_FILE)
				supply_feed(&s, object, item->text);
			else if (item->id == ITEM_SOURCE && item->value.prefix.family == AF_PACKET)
				warnings_add(
					warnings,
					"%s has MAC addresses as sources, and no line's sender counts as one of those",
					object->title);
		}
	}
	return s.supplement;
}
