// SPDX-License-Identifier: GPL-2.0
/* What outlives a boot, so that the next start has a configuration to trust. */
#include <inttypes.h>
#include <unistd.h>

#include "control/protocol.h"
#include "gwnatd/daemon.h"

#define STATE_STEM "/var/lib/gwnat/gwnat.conf"
#define SETTLE_DELAY_USEC 100000

void store_name_files(struct store *store, const char *config_path, const char *socket_path)
{
	const char *stem = STATE_STEM;

	/* A daemon with paths of its own never touches the usual daemon's state. */
	if (!streq(config_path, CONFIG_FILE))
		stem = config_path;
	else if (!streq(socket_path, CONTROL_SOCKET))
		stem = socket_path;
	store->run_state = xasprintf("%s.state", socket_path);
	store->meters = xasprintf("%s.counters", socket_path);
	store->nodes = xasprintf("%s.nodes", socket_path);
	store->reloaded = xasprintf("%s" CONTROL_RELOADED, socket_path);
	store->last_good = xasprintf("%s.last-good", stem);
	store->unconfirmed = xasprintf("%s.unconfirmed", stem);
}

static int keep_last_good(struct daemon *daemon, struct error *error)
{
	const char *text = plan_text(&daemon->plan);
	char *kept = file_read(daemon->store.last_good, &(struct error){ 0 });
	bool current = kept && streq(kept, text) && !access(daemon->store.last_good, F_OK);

	free(kept);
	return current || daemon->degraded ? 0 : file_write(daemon->store.last_good, text, error);
}

static void settle(struct daemon *daemon)
{
	struct store *store = &daemon->store;
	struct error error = { 0 };

	file_sync_folder(daemon->config_path);
	if (keep_last_good(daemon, &error) && !store->failing)
		log_warning("%s; a start with a faulty file cannot fall back on this configuration",
			    error.message);
	store->failing = error.count;
	store->unsettled = false;
}

static int on_settle_due(sd_event_source *source, uint64_t now, void *daemon)
{
	settle(daemon);
	return 0;
}

void store_settle_soon(struct daemon *daemon)
{
	struct store *store = &daemon->store;

	if (store->unsettled)
		return;
	store->unsettled = true;
	store->settle = sd_event_source_unref(store->settle);
	if (sd_event_add_time(daemon->loop, &store->settle, CLOCK_BOOTTIME,
			      boot_time() + SETTLE_DELAY_USEC, 1, on_settle_due, daemon) < 0)
		settle(daemon);
}

static char *fingerprint(const char *text)
{
	return xasprintf("%016" PRIx64 "\n", hash_bytes(text, strlen(text)));
}

int store_mark_unconfirmed(struct daemon *daemon, const char *text, struct error *error)
{
	char *mark = fingerprint(text);
	bool failed =
		keep_last_good(daemon, error) || file_write(daemon->store.unconfirmed, mark, error);

	free(mark);
	return failed ? -1 : 0;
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

void store_close(struct daemon *daemon)
{
	struct store *store = &daemon->store;

	if (store->unsettled)
		settle(daemon);
	sd_event_source_unref(store->settle);
	free(store->run_state);
	free(store->meters);
	free(store->nodes);
	free(store->reloaded);
	free(store->last_good);
	free(store->unconfirmed);
}
