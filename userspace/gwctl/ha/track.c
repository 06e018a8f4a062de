// SPDX-License-Identifier: GPL-2.0
/* gwctl ha track: keepalived runs it each second, and a file carries what it knows to the next. */
#include "gwctl/ha/track.h"

#include <fcntl.h>
#include <syslog.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "gwctl/ha/fitness.h"
#include "gwctl/ha/peers.h"
#include "gwctl/ha/progress.h"
#include "model/ha.h"

#define RECORD_FILE "/run/gwnat-ha.json"
#define RECORD_FORM "{s:I, s:I, s:I, s:I, s:I, s:O, s:b}"
/* keepalived gives up on a run after this long. */
#define RECORD_LIFE_MS 10000

struct record {
	struct progress progress;
	json_t *held; /* by inside address: since when, and whether it was in step at any time */
	int fit;
};

static json_int_t now_ms(void)
{
	return (json_int_t)(clock_usec(CLOCK_BOOTTIME) / 1000);
}

static struct record record_read(void)
{
	json_t *json = json_load_file(RECORD_FILE, 0, NULL);
	struct record r = { 0 };
	struct progress *p = &r.progress;

	if (json_unpack(json, RECORD_FORM, "checked", &p->checked, "epoch", &p->epoch, "received",
			&p->received, "first_heard", &p->first_heard, "last_heard", &p->last_heard,
			"held", &r.held, "fit", &r.fit) ||
	    now_ms() - p->checked > RECORD_LIFE_MS) {
		json_decref(r.held);
		r = (struct record){ .fit = true };
	}
	json_decref(json);
	return r;
}

static void record_write(const struct record *r, struct error *error)
{
	const struct progress *p = &r->progress;
	json_t *json = json_pack(RECORD_FORM, "checked", p->checked, "epoch", p->epoch, "received",
				 p->received, "first_heard", p->first_heard, "last_heard",
				 p->last_heard, "held", r->held, "fit", r->fit);
	char *text = must(json_dumps(json, 0));
	struct staged_file staged = { 0 };

	if (!file_stage(&staged, RECORD_FILE, text, FILE_UNTIL_REBOOT, error))
		file_publish(&staged, error);
	file_discard(&staged);
	free(text);
	json_decref(json);
}

/* In place and of one length, so the file keeps its SELinux label and is never empty. */
static void set_standing(const struct group *group, const struct share *share,
			 enum standing standing, struct error *error)
{
	int bonus = share_priority(group->ha, share, group->self->name, standing) -
		    share_priority(group->ha, share, group->self->name, STANDING_STOPPED);
	char *path = xasprintf(BONUS_FILE, share_router_id(share));

	if (read_long("%s", path) != bonus) {
		int fd = open(path, O_WRONLY | O_CLOEXEC);

		if (fd < 0 || dprintf(fd, "%-3d\n", bonus) < 0)
			fail_with(error, ERROR_KERNEL, "cannot write %s: %m; reload keepalived",
				  path);
		if (fd >= 0)
			close(fd);
	}
	free(path);
}

/* Also notes in @new that the share is held. */
static enum standing standing_for(const struct group *group, const struct share *share,
				  const struct record *old, struct record *new)
{
	bool in_step = progress_is_in_step(&new->progress, group->ha), has_all;
	json_int_t now = new->progress.checked, since;
	char key[ADDRESS_TEXT_MAX];
	const json_t *tenure;

	if (!group_serves(group, share) && !new->progress.epoch)
		return STANDING_STOPPED;
	if (!group_serves(group, share))
		return in_step ? STANDING_IN_STEP : STANDING_BEHIND;
	tenure = json_object_get(old->held, prefix_text(&share->ipv4.inside.address, key));
	since = tenure ? json_count(tenure, "since") : now;
	has_all = json_flag(tenure, "has_all") || progress_is_in_step(&old->progress, group->ha);
	json_object_set_new(new->held, key,
			    json_pack("{s:I, s:b}", "since", since, "has_all", has_all));
	/* With keepalived's nopreempt, nobody could relieve a holder that has lost IPv6. */
	if (in_step)
		return object_number(group->ha, ITEM_FAILBACK) ? STANDING_IN_STEP : STANDING_KEEPER;
	if (has_all)
		return STANDING_KEEPER;
	return now - since < catch_up_time(group->ha) ? STANDING_STOPGAP : STANDING_SETTLED;
}

/* Without IPv6 or its uplink, a member yields to one that is in step. But somebody must serve. */
static enum standing impaired(const struct group *group, const struct share *share,
			      enum standing standing)
{
	enum standing limit = group_serves(group, share) ? STANDING_STOPGAP : STANDING_BEHIND;

	return standing > limit ? limit : standing;
}

static bool serves_all(const struct group *group)
{
	const struct item *item;

	object_for_each(item, group->ha, ITEM_SHARE)
		if (!group_serves(group, item->value.detail))
			return false;
	return true;
}

/* keepalived discards what a script prints. */
static void log_change(const char *cause, bool was_fit)
{
	if (cause && was_fit)
		syslog(LOG_DAEMON | LOG_WARNING, "this member is not fit to take over: %s", cause);
	else if (!cause && !was_fit)
		syslog(LOG_DAEMON | LOG_NOTICE, "this member is fit to take over");
}

char *track_standing(const struct group *group)
{
	char *cause = unfitness(group, AF_INET), *ipv6 = unfitness(group, AF_INET6), *lag;
	char *silence = uplink_silence(group);
	struct record old = record_read(), new = { old.progress, json_object(), false };
	struct conntrackd_report report;
	bool answers = conntrackd_ask(group, &report);
	struct error error = { 0 };
	const struct item *item;

	if (answers)
		greet_peers(group);
	progress_advance(&new.progress, answers ? &report : NULL, now_ms());
	object_for_each(item, group->ha, ITEM_SHARE) {
		const struct share *share = item->value.detail;
		enum standing standing = standing_for(group, share, &old, &new);

		if (silence || (ipv6 && share_pair(share, AF_INET6)))
			standing = impaired(group, share, standing);
		set_standing(group, share, standing, &error);
	}
	lag = progress_lag(&new.progress, group->ha);
	new.fit = !cause && !ipv6 && !silence && !lag;
	log_change(cause ? cause : ipv6 ? ipv6 : silence ? silence : lag, old.fit);
	record_write(&new, &error);
	if (error.count)
		syslog(LOG_DAEMON | LOG_ERR, "%s", error.message);
	json_decref(old.held);
	json_decref(new.held);
	free(ipv6);
	free(silence);
	free(lag);
	return cause;
}

char *tracked_lag(const struct group *group)
{
	struct record record = record_read();

	json_decref(record.held);
	/* Such a member needs no copies, and has nobody to hear if it is the last. */
	if (serves_all(group) && (record.progress.epoch || !record.progress.checked))
		return NULL;
	return progress_lag(&record.progress, group->ha);
}
