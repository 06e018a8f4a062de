// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/store/store.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <unistd.h>

#include "control/protocol.h"
#include "lookup/feeds.h"

#define STATE_STEM "/var/lib/gwnat/gwnat.conf"

static void sync_config_folder(void *store)
{
	file_sync_folder(((struct store *)store)->config_path);
}

void store_open(struct store *store, sd_event *loop, const char *config_path,
		const char *socket_path)
{
	const char *stem = STATE_STEM;
	char *paths[KEPT_COUNT];

	/* A daemon with paths of its own never touches the usual daemon's state. */
	if (!streq(config_path, CONFIG_FILE))
		stem = config_path;
	else if (!streq(socket_path, CONTROL_SOCKET))
		stem = socket_path;
	paths[KEPT_LAST_GOOD] = xasprintf("%s.last-good", stem);
	paths[KEPT_SNAPSHOT] = xasprintf("%s.state", socket_path);
	paths[KEPT_AUTHORS] = xasprintf("%s.authors", socket_path);
	paths[KEPT_COUNTERS] = xasprintf("%s.counters", socket_path);
	paths[KEPT_NODES] = xasprintf("%s.nodes", socket_path);
	paths[KEPT_SYSCTLS] = xasprintf("%s/sysctls", dirname(strdupa(socket_path)));
	paths[KEPT_NAMES] = xasprintf("%s.names", socket_path);
	paths[KEPT_HOSTS] = xasprintf("%s.hosts", stem);
	paths[KEPT_BLOCKS] = xasprintf("%s.blocks", stem);
	paths[KEPT_GRANTS] = xasprintf("%s.grants", stem);
	for (int i = 0; i < KEPT_COUNT; i++)
		kept_file_init(&store->kept[i], loop, paths[i],
			       i == KEPT_LAST_GOOD || i >= KEPT_HOSTS);
	versions_init(&store->versions, loop, &store->kept[KEPT_AUTHORS], stem,
		      streq(stem, STATE_STEM) ? config_path : NULL,
		      streq(stem, STATE_STEM) ? socket_path : NULL);
	store->kept[KEPT_HOSTS].old_will_do = store->kept[KEPT_BLOCKS].old_will_do = true;
	expect_file_init(&store->expect, config_path);
	store->config_path = config_path;
	store->stem = stem;
	store->loop = loop;
	store->feeds = (struct dict){ 0 };
	store->unconfirmed = xasprintf("%s.unconfirmed", stem);
	store->reloaded = xasprintf("%s" CONTROL_RELOADED, socket_path);
	timer_init(&store->sync, loop, sync_config_folder, store);
}

void store_close(struct store *store)
{
	struct kept_file *feed;

	dict_for_each(feed, &store->feeds) {
		kept_file_uninit(feed);
		free(feed);
	}
	dict_clear(&store->feeds);
	if (timer_is_set(&store->sync))
		sync_config_folder(store);
	timer_uninit(&store->sync);
	versions_uninit(&store->versions);
	expect_file_uninit(&store->expect);
	for (int i = 0; i < KEPT_COUNT; i++)
		kept_file_uninit(&store->kept[i]);
	free(store->unconfirmed);
	free(store->reloaded);
}

void store_forget_boot(struct store *store)
{
	for (int i = 0; i < KEPT_COUNT; i++)
		if (!store->kept[i].durable)
			kept_file_remove(&store->kept[i]);
	unlink(store->reloaded);
}

const char *store_failure(const struct store *store)
{
	const struct kept_file *feed;

	dict_for_each(feed, &store->feeds)
		if (feed->failure)
			return feed->failure;
	for (int i = 0; i < KEPT_COUNT; i++)
		if (store->kept[i].failure)
			return store->kept[i].failure;
	return store->versions.failure;
}

struct kept_file *store_feed_copy(struct store *store, const char *path)
{
	char *copy = feed_copy_path(store->stem, path);
	struct kept_file *file = dict_get(&store->feeds, copy);

	if (file) {
		free(copy);
		return file;
	}
	file = xzalloc(sizeof(*file));
	kept_file_init(file, store->loop, copy, true);
	file->old_will_do = true;
	dict_add(&store->feeds, copy, file);
	return file;
}

void store_keep_last_good(struct store *store, const char *text)
{
	char *kept = kept_file_read(&store->kept[KEPT_LAST_GOOD]);

	if (!kept || !streq(kept, text))
		kept_file_write(&store->kept[KEPT_LAST_GOOD], text);
	free(kept);
}

void store_trust(struct store *store)
{
	if (!unlink(store->unconfirmed))
		file_sync_folder(store->unconfirmed);
	timer_within(&store->sync, SYNC_DELAY_USEC);
}

static char *fingerprint(const char *text)
{
	return xasprintf("%016" PRIx64 "\n", hash_bytes(text, strlen(text)));
}

int store_mark_unconfirmed(struct store *store, const char *text, const char *good_text,
			   struct error *error)
{
	struct kept_file *last_good = &store->kept[KEPT_LAST_GOOD];
	char *mark;
	int result;

	store_keep_last_good(store, good_text);
	kept_file_flush(last_good);
	if (last_good->failure)
		return fail_with(error, ERROR_FILE, "%s, and a reboot could not revert until then",
				 last_good->failure);
	mark = fingerprint(text);
	result = file_write(store->unconfirmed, mark, error);
	free(mark);
	return result;
}

bool store_is_unconfirmed(const struct store *store, const char *text)
{
	char *mark = file_read(store->unconfirmed, &(struct error){ 0 });
	char *own = fingerprint(text);
	bool marked = mark && streq(mark, own);

	free(mark);
	free(own);
	return marked;
}

/* Programs whose runtime changes were discarded will want to make them again. */
void store_announce_reload(const struct store *store)
{
	int fd = open(store->reloaded, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);

	if (fd >= 0)
		close(fd);
}
