// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/feeds.h"

#include "base/json.h"
#include "gwnatd/api/commit.h"
#include "gwnatd/api/wanted.h"
#include "lookup/feeds.h"

static json_int_t count_missing(const struct object *these, const struct object *from)
{
	const struct item *item;
	json_int_t count = 0;

	dict_for_each(item, &these->items)
		count += !dict_get(&from->items, item->key);
	return count;
}

static int refresh(struct request *request, const struct object *wanted)
{
	const struct gateway *gateway = request->gateway;
	const struct object *set = model_find(gateway->state.now.running, OBJECT_SET, wanted->name);
	const char *path = set ? object_text(set, ITEM_FILE) : NULL;
	const struct feed *old, *feed;
	struct error failure = { 0 };
	struct supplement next;
	int result;

	if (!set)
		return fail_missing(request, wanted);
	if (!path)
		return fail_with(&request->error, ERROR_NOT_FOUND,
				 "%s has no file; give it one with: gwctl set add %s --file PATH",
				 set->title, set->name);
	old = dict_get(&gateway->supplement.feeds, path);
	next = supplement_copy(&gateway->supplement);
	feed = feed_read(&next, path, old, NULL);
	if (feed->failure)
		fail_with(&failure, ERROR_FILE,
			  "%s; %s keeps its last %u entries until you mend the file and refresh it",
			  feed->failure, set->title, feed->entries->items.count);
	json_object_update_new(request->result,
			       json_pack("{s:I, s:I, s:I}", "entries",
					 (json_int_t)feed->entries->items.count, "added",
					 count_missing(feed->entries, old->entries), "removed",
					 count_missing(old->entries, feed->entries)));
	/* A failure is committed too, for status and the doctor to tell of. */
	result = request_commit_supplement(request, &next, true);
	if (!failure.count)
		return result;
	request->error = failure;
	return result == REQUEST_PENDING ? result : -1;
}

static int handle_refresh(struct request *request)
{
	return with_wanted(request, refresh);
}

json_t *feeds_to_json(const struct gateway *gateway)
{
	json_t *list = json_array();
	const struct object *set;

	model_for_each(set, gateway->state.now.running, OBJECT_SET) {
		const char *path = object_text(set, ITEM_FILE);
		const struct feed *feed = path ? dict_get(&gateway->supplement.feeds, path) : NULL;

		if (feed)
			json_array_append_new(list,
					      json_pack("{s:s, s:s, s:I, s:I, s:s?}", "set",
							set->name, "file", path, "entries",
							(json_int_t)feed->entries->items.count,
							"modified", (json_int_t)feed->modified,
							"failure", feed->failure));
	}
	return list;
}

const struct command feeds_commands[] = {
	{ "refresh", handle_refresh, " kind name check " },
	{ 0 },
};
