// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/store/supplement_files.h"

#include <unistd.h>

#include "base/json.h"
#include "base/log.h"

#define FORMAT 1

/* Replaces *@member, which is empty and of the right type. */
static void load(const char *path, json_t **member)
{
	json_t *json = json_load_file(path, 0, NULL), *contents = json_object_get(json, "contents");

	if (json_count(json, "format") == FORMAT && contents &&
	    json_typeof(contents) == json_typeof(*member)) {
		json_decref(*member);
		*member = json_incref(contents);
	} else if (!access(path, F_OK)) {
		log_warning("cannot read %s; going on without what it held", path);
	}
	json_decref(json);
}

static void save(struct kept_file *file, const json_t *old, json_t *next)
{
	json_t *json;
	char *text;

	if (json_equal(old, next))
		return;
	json = json_pack("{s:i, s:O}", "format", FORMAT, "contents", next);
	text = must(json_dumps(json, JSON_COMPACT));
	kept_file_write(file, text);
	json_decref(json);
	free(text);
}

static void save_feed(struct store *store, const struct feed *old, const struct feed *feed)
{
	const struct item *item;
	char *text;
	size_t size;
	FILE *out;

	if (feed->failure && !(old && old->failure && streq(old->failure, feed->failure)))
		log_warning("%s; keeping its last %u entries", feed->failure,
			    feed->entries->items.count);
	if (feed->failure || (old && old->entries == feed->entries))
		return;
	out = must(open_memstream(&text, &size));
	dict_for_each(item, &feed->entries->items)
		fprintf(out, "%s\n", item->text);
	fclose(out);
	kept_file_write(store_feed_copy(store, feed->path), text);
	free(text);
}

struct supplement supplement_load(struct store *store)
{
	struct supplement supplement = supplement_new();

	load(store->kept[KEPT_HOSTS].path, &supplement.hosts);
	load(store->kept[KEPT_GRANTS].path, &supplement.grants);
	load(store->kept[KEPT_BLOCKS].path, &supplement.blocks);
	return supplement;
}

void supplement_save(struct store *store, const struct supplement *old,
		     const struct supplement *next)
{
	const struct feed *feed;

	dict_for_each(feed, &next->feeds)
		save_feed(store, dict_get(&old->feeds, feed->path), feed);
	dict_for_each(feed, &old->feeds)
		if (!dict_get(&next->feeds, feed->path))
			kept_file_remove(store_feed_copy(store, feed->path));
	save(&store->kept[KEPT_BLOCKS], old->blocks, next->blocks);
	save(&store->kept[KEPT_HOSTS], old->hosts, next->hosts);
	save(&store->kept[KEPT_GRANTS], old->grants, next->grants);
}
