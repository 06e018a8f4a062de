// SPDX-License-Identifier: GPL-2.0
#include "lookup/feeds.h"

#include <inttypes.h>

#include "base/file.h"
#include "config/lists.h"

char *feed_copy_path(const char *stem, const char *path)
{
	return xasprintf("%s.feed-%016" PRIx64, stem, hash_bytes(path, strlen(path)));
}

/* NULL on error. */
static struct object *read_list(const char *path, time_t *modified, struct error *error)
{
	bool is_hidden = starts_with(path, "/root/") || starts_with(path, "/home/");
	struct object *set;
	struct stat status;
	char *text;

	if (stat(path, &status)) {
		fail_with(error, ERROR_FILE, "cannot read %s: %m%s", path,
			  is_hidden ? "; gwnatd's unit hides home folders, so use /etc/gwnat" : "");
		return NULL;
	}
	text = file_read(path, error);
	if (!text)
		return NULL;
	set = object_new(OBJECT_SET, "");
	error->file = path;
	list_parse(set, ITEM_ENTRY, text, error);
	error->file = NULL;
	free(text);
	if (!error->count && !set->items.count)
		fail_with(error, ERROR_FILE, "%s lists no address", path);
	if (set->items.count > FEED_ENTRIES_MAX)
		fail_with(error, ERROR_FILE, "%s has over %d entries", path, FEED_ENTRIES_MAX);
	if (error->count) {
		object_release(set);
		return NULL;
	}
	*modified = status.st_mtime;
	return set;
}

static struct object *read_copy(const char *stem, const char *path, time_t *modified)
{
	char *copy = feed_copy_path(stem, path);
	struct object *set = read_list(copy, modified, &(struct error){ 0 });

	free(copy);
	return set;
}

const struct feed *feed_read(struct supplement *supplement, const char *path,
			     const struct feed *old, const char *stem)
{
	struct feed feed = { .path = (char *)path, .modified = old ? old->modified : 0 };
	struct error error = { 0 };

	feed.entries = read_list(path, &feed.modified, &error);
	if (!feed.entries) {
		error.message[strcspn(error.message, "\n")] = '\0';
		feed.failure = error.message;
	}
	if (old && (!feed.entries || object_equal(feed.entries, old->entries))) {
		object_release(feed.entries);
		feed.entries = object_hold(old->entries);
	}
	if (!feed.entries && stem)
		feed.entries = read_copy(stem, path, &feed.modified);
	if (!feed.entries)
		feed.entries = object_new(OBJECT_SET, "");
	supplement_put_feed(supplement, &feed);
	object_release(feed.entries);
	return dict_get(&supplement->feeds, path);
}
