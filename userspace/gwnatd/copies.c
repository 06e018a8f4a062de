// SPDX-License-Identifier: GPL-2.0
/*
 * Deletes the connections of floating addresses that this host does not hold: its own old ones, and
 * those that a takeover commits with the rest. conntrackd would announce them as live for days.
 */
#include "gwnatd/host.h"
#include "model/ha.h"
#include "netlink/conntrack.h"

/* Each deletion also takes the copy from the new holder, which must have committed it by then. */
#define GRACE_SECONDS 3
/* When a split heals, there is a commit though no address moves. */
#define REPEAT_SECONDS 3600

static bool holds(const struct host *host, const struct share *share)
{
	return host_has(host, &share->public.address);
}

static bool is_anothers(const struct conntrack_entry *entry, void *context)
{
	const struct daemon *daemon = context;
	const struct item *item;

	object_for_each(item, model_ha(daemon->running), ITEM_SHARE) {
		const struct share *share = item->value.detail;

		/* A node of another share may well talk to this one's address. */
		if (prefix_equal(&entry->reply_destination.address, &share->public.address) ||
		    prefix_equal(&entry->reply_destination.address, &share->inside.address))
			return !holds(daemon->host, share);
	}
	object_for_each(item, model_ha(daemon->running), ITEM_SHARE) {
		const struct share *share = item->value.detail;

		if (prefix_equal(&entry->destination.address, &share->public.address) &&
		    !prefix_equal(&entry->reply_source.address, &share->public.address))
			return !holds(daemon->host, share);
	}
	return false;
}

static int on_due(sd_event_source *source, uint64_t now, void *context)
{
	struct daemon *daemon = context;
	int deleted = conntrack_delete_if(AF_INET, 0, is_anothers, daemon);

	if (deleted < 0)
		log_warning("cannot delete other gateways' connections: %s", strerror(-deleted));
	else if (deleted)
		log_info("deleted %d connections that other gateways serve", deleted);
	if (ha_is_on(model_ha(daemon->running))) {
		sd_event_source_set_time(source, boot_time() + REPEAT_SECONDS * USEC_PER_SECOND);
		sd_event_source_set_enabled(source, SD_EVENT_ONESHOT);
	} else {
		daemon->host->copies_due = sd_event_source_unref(source);
	}
	return 0;
}

void copies_sweep_later(struct daemon *daemon, const struct model *model)
{
	const struct object *ha = model_ha(model);
	struct host *host = daemon->host;
	const struct item *item;
	uint64_t held = 0, wait = GRACE_SECONDS + 2 * object_number(ha, ITEM_REFRESH);

	object_for_each(item, ha, ITEM_SHARE)
		held = held << 1 | holds(host, item->value.detail);
	if (!ha_is_on(ha) || (host->copies_due && held == host->shares_held))
		return;
	host->shares_held = held;
	host->copies_due = sd_event_source_unref(host->copies_due);
	sd_event_add_time(daemon->loop, &host->copies_due, CLOCK_BOOTTIME,
			  boot_time() + wait * USEC_PER_SECOND, 0, on_due, daemon);
}
