// SPDX-License-Identifier: GPL-2.0
#include "lookup/complete.h"

#include "base/warnings.h"
#include "lookup/feeds.h"
#include "lookup/hosts.h"

struct completion {
	const struct lookup *how;
	struct supplement *next, known;
	struct error *error;
};

static int complete_feed(struct completion *c, const struct object *set, bool again)
{
	const char *path = object_text(set, ITEM_FILE);
	const struct feed *feed;

	if (!path || dict_get(&c->next->feeds, path))
		return 0;
	feed = dict_get(&c->known.feeds, path);
	if (feed && !again) {
		supplement_put_feed(c->next, feed);
		return 0;
	}
	feed = feed_read(c->next, path, feed, c->how->stem);
	if (feed->failure && c->how->needs_good_files)
		return fail_with(c->error, ERROR_FILE, "%s: %s; mend the file first", set->title,
				 feed->failure);
	if (feed->failure && c->how->warnings)
		warnings_add(c->how->warnings, "%s keeps the %u entries that its file last had: %s",
			     set->title, feed->entries->items.count, feed->failure);
	return 0;
}

static int complete_model(struct completion *c, const struct model *model, bool again)
{
	const struct object *set;

	model_for_each(set, model, OBJECT_SET)
		if (complete_feed(c, set, again))
			return -1;
	return hosts_complete(c->next->hosts, model, again ? NULL : c->known.hosts, c->error);
}

static int complete_configuration(struct completion *c, const struct configuration *models,
				  bool again)
{
	return complete_model(c, models->running, again) ||
	       (!model_same(models->lasting, models->running) &&
		complete_model(c, models->lasting, again)) ||
	       (!model_same(models->saved, models->lasting) &&
		complete_model(c, models->saved, again));
}

int supplement_complete(struct supplement *supplement, const struct state *state,
			const struct lookup *how, struct error *error)
{
	struct completion c = { how, supplement, supplement_copy(supplement), error };
	bool failed;

	json_decref(supplement->hosts);
	supplement->hosts = how->keeps_unused ? json_copy(c.known.hosts) : json_object();
	if (!how->keeps_unused)
		supplement_drop_feeds(supplement);
	failed = complete_configuration(&c, &state->now, how->again) ||
		 (state->revert_at && complete_configuration(&c, &state->fallback, false));
	supplement_clear(&c.known);
	return failed ? -1 : 0;
}
