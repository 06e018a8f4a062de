// SPDX-License-Identifier: GPL-2.0
/* The first configuration: the file, or else the last one that applied, or else a way in. */
#include <malloc.h>
#include <unistd.h>

#include "config/config.h"
#include "gwnatd/meters.h"
#include "gwnatd/tracking/tracking.h"

/* Established traffic, loopback and ICMP pass in any zone whose target is the default. */
static const char rescue_text[] = "[zone public]\n"
				  "service = ssh, dhcpv6-client\n"
				  "port = 68/udp\n";

/* Uses up @plan. */
static int try_plan(struct daemon *daemon, struct plan *plan, struct error *error)
{
	plan_catch_up(plan);
	plan_adopt(daemon, plan);
	plan_clear(plan);
	return kernel_apply(daemon, daemon->running, error);
}

static int try_text(struct daemon *daemon, const char *text, const char *name, struct error *error)
{
	struct plan file = { 0 }, kept;

	if (state_parse(&file.now, text, name, daemon->stock, error))
		return -1;
	kept = plan_copy(&file);
	if (run_state_restore(daemon, &kept) && !try_plan(daemon, &kept, &(struct error){ 0 })) {
		plan_clear(&file);
		return 0;
	}
	plan_clear(&kept);
	if (try_plan(daemon, &file, error))
		return -1;
	run_state_remove(&daemon->store);
	return 0;
}

static int try_last_good(struct daemon *daemon)
{
	const char *path = daemon->store.last_good;
	struct error error = { 0 };
	char *text = access(path, F_OK) ? NULL : file_read(path, &error);
	int result = text ? try_text(daemon, text, path, &error) : -1;

	free(text);
	return result;
}

static int fall_back(struct daemon *daemon, const char *file_text, const struct error *cause,
		     struct error *error)
{
	const char *instead = "running the last configuration that applied";

	if (try_last_good(daemon)) {
		instead = "letting in only SSH, DHCP replies and ICMP, and forwarding nothing";
		if (try_text(daemon, rescue_text, "rescue configuration", error))
			return -1;
	}
	/* A reload whose time has not run out goes on awaiting its confirmation. */
	if (file_text && daemon->plan.revert_at && streq(file_text, daemon->plan.now.text))
		return 0;
	daemon->degraded =
		xasprintf("%s\n%s; mend the file, then run: gwctl reload", cause->message, instead);
	log_error("%s", daemon->degraded);
	return 0;
}

static int apply_first(struct daemon *daemon, struct error *error)
{
	const char *path = daemon->config_path;
	struct error cause = { 0 };
	char *text = file_read(path, &cause);
	int result = 0;

	if (text && store_is_unconfirmed(&daemon->store, text))
		fail_with(&cause, ERROR_CONFLICT,
			  "%s was loaded with --revert-after, and never confirmed", path);
	else if (text && !try_text(daemon, text, path, &cause))
		store_settle_soon(daemon);
	if (cause.count)
		result = fall_back(daemon, text, &cause, error);
	free(text);
	return result;
}

int daemon_start(struct daemon *daemon, struct error *error)
{
	daemon->stock = config_stock();
	/* A read-only /etc matters only once something is saved, and is reported then. */
	file_make_parents(daemon->config_path, &(struct error){ 0 });
	file_make_parents(daemon->store.last_good, &(struct error){ 0 });

	meters_open(daemon);
	if (tracking_open(daemon, error) || kernel_open(daemon, error) ||
	    apply_first(daemon, error) || fastpath_open(daemon, error))
		return -1;
	/* The module's settings come from the model, so the first table was made without it. */
	if (daemon->module_attached)
		kernel_refresh(daemon);
	forwarding_start(daemon, NULL, daemon->running);
	malloc_trim(0);
	return 0;
}
