// SPDX-License-Identifier: GPL-2.0
/* Keeps the nftables table and the routes in step with the running model. */
#include <errno.h>

#include "gwnatd/host.h"
#include "gwnatd/meters.h"
#include "gwnatd/tracking/tracking.h"
#include "netlink/nft.h"

/* Spaces out the repairs if another program keeps undoing them. */
#define REPAIR_DELAY_USEC 50000
#define SWEEP_DELAY_USEC 1000000
#define REPAIR_RETRY_USEC 1000000

static void schedule_repair(struct daemon *daemon, uint64_t delay)
{
	uint64_t now;

	sd_event_now(daemon->loop, CLOCK_MONOTONIC, &now);
	sd_event_source_set_time(daemon->repair, now + delay);
	sd_event_source_set_enabled(daemon->repair, SD_EVENT_ONESHOT);
}

void kernel_sweep_soon(struct daemon *daemon)
{
	int due;

	sd_event_source_get_enabled(daemon->repair, &due);
	if (!due)
		schedule_repair(daemon, SWEEP_DELAY_USEC);
}

static void read_news(struct daemon *daemon)
{
	struct nft_news news = nft_watch_read(&daemon->nft_watch);

	if (news.ruleset_changed)
		fastpath_void_leases(daemon);
	if (news.table_touched && !daemon->table_damaged) {
		daemon->table_damaged = true;
		schedule_repair(daemon, REPAIR_DELAY_USEC);
	}
}

/* Returns the bits of the helpers that @next is the first to use, and that the kernel lacks. */
static unsigned int find_missing_helpers(struct daemon *daemon, const struct ruleset *next)
{
	const struct helper *helper;
	unsigned int missing = 0;

	dict_for_each(helper, &next->helpers) {
		if ((daemon->installed &&
		     dict_get(&daemon->installed->helpers, helper->object_name)) ||
		    nft_has_helper(&daemon->nft, helper))
			continue;
		log_warning("the kernel has no conntrack helper %s; its ports are open without it",
			    helper->name);
		missing |= BIT(helper - helpers);
	}
	return missing;
}

static int commit(struct daemon *daemon, const struct model *model, struct compile_options *options)
{
	const struct ruleset *installed = daemon->table_damaged ? NULL : daemon->installed;
	struct ruleset *next = ruleset_compile(model, options);
	unsigned int missing;
	int error;

	/* The counts so far belong to the old zones, and would go with a table that is replaced. */
	meters_read(daemon, next);
	error = nft_commit(&daemon->nft, installed, next);
	missing = error == -ENOENT ? find_missing_helpers(daemon, next) : 0;
	if (missing) {
		options->missing_helpers |= missing;
		ruleset_free(next);
		return commit(daemon, model, options);
	}
	if (error && installed && !nft_commit(&daemon->nft, NULL, next)) {
		log_warning("replaced the table, as the kernel refused to edit it: %s",
			    strerror(-error));
		installed = NULL;
		error = 0;
	}
	if (error) {
		ruleset_free(next);
		return error;
	}
	if (!installed)
		meters_note_new_table(daemon);
	ruleset_free(daemon->installed);
	daemon->installed = next;
	daemon->options = *options;
	daemon->table_damaged = false;
	return 0;
}

static const char *advice(int error)
{
	switch (error) {
	case -EPERM:
		return "gwnatd needs root, or CAP_NET_ADMIN";
	case -EMSGSIZE:
		return "in a user namespace, net.core.wmem_max limits their size";
	default:
		return "it needs nf_tables with conntrack, NAT, fib, reject and connlimit for the inet family";
	}
}

static void apply_routes(struct daemon *daemon, struct object *routes)
{
	if (routes == daemon->host->routes)
		return;
	object_release(daemon->host->routes);
	daemon->host->routes = object_hold(routes);
	routes_sync(&daemon->rtnl, routes, &daemon->host->waiting_routes);
}

int kernel_apply(struct daemon *daemon, const struct model *model, struct error *error)
{
	struct compile_options options = daemon->options;
	bool is_first = !daemon->installed;
	int result;

	read_news(daemon);
	options.count_slow = !daemon->module_attached;
	options.addresses = daemon->host->addresses;
	options.address_count = daemon->host->address_count;
	options.killed = ledger_killed(daemon, &options.killed_count);
	result = commit(daemon, model, &options);
	if (result == -EOPNOTSUPP && !options.early_route_check) {
		options.early_route_check = true;
		result = commit(daemon, model, &options);
	}
	if (result)
		return fail_with(error, ERROR_KERNEL, "the kernel refused the rules: %s (%s)",
				 netlink_strerror(&daemon->nft, result), advice(result));
	daemon->host->rules_are_stale = false;
	apply_routes(daemon, model_find(model, OBJECT_ROUTES, ""));
	if (is_first)
		copies_sweep_later(daemon, model);
	tracking_configure(daemon, model);
	fastpath_configure(daemon, model);
	fastpath_void_leases(daemon);
	return 0;
}

void kernel_refresh(struct daemon *daemon)
{
	struct error error = { 0 };

	if (!kernel_apply(daemon, daemon->running, &error))
		return;
	log_error("%s", error.message);
	daemon->table_damaged = true;
	schedule_repair(daemon, REPAIR_RETRY_USEC);
}

static int on_repair_due(sd_event_source *source, uint64_t now, void *context)
{
	struct daemon *daemon = context;

	if (daemon->table_damaged) {
		log_warning("another program may have changed table inet %s; restoring it",
			    NFT_TABLE);
		kernel_refresh(daemon);
	}
	forwarding_start(daemon, NULL, daemon->running);
	return 0;
}

static int on_news(sd_event_source *source, int fd, uint32_t events, void *daemon)
{
	read_news(daemon);
	return 0;
}

int kernel_open(struct daemon *daemon, struct error *error)
{
	int result = netlink_open(&daemon->nft, NETLINK_NETFILTER);

	if (!result)
		result = netlink_open(&daemon->rtnl, NETLINK_ROUTE);
	if (!result)
		result = host_open(daemon);
	if (!result)
		result = nft_watch_open(&daemon->nft_watch, &daemon->nft);
	if (!result)
		result = sd_event_add_io(daemon->loop, NULL, netlink_fd(&daemon->nft_watch),
					 EPOLLIN, on_news, daemon);
	if (result >= 0)
		result = sd_event_add_time(daemon->loop, &daemon->repair, CLOCK_MONOTONIC,
					   UINT64_MAX, 1, on_repair_due, daemon);
	if (result < 0)
		return fail_with(error, ERROR_KERNEL, "cannot reach nftables: %s (%s)",
				 strerror(-result), advice(result));
	sd_event_source_set_enabled(daemon->repair, SD_EVENT_OFF);
	return 0;
}

void kernel_close(struct daemon *daemon)
{
	host_close(daemon);
	sd_event_source_unref(daemon->repair);
	netlink_close(&daemon->nft);
	netlink_close(&daemon->nft_watch);
	netlink_close(&daemon->rtnl);
	ruleset_free(daemon->installed);
}

/* Forwarding ends first, or private sources would leave once the rules are gone. */
int kernel_cleanup(struct daemon *daemon, struct error *error)
{
	struct object *no_routes = object_new(OBJECT_ROUTES, "");
	struct netlink nft = { 0 }, rtnl = { 0 };
	struct module module = { 0 };
	int result;

	if (sysctls_restore(daemon, error)) {
		object_release(no_routes);
		return -1;
	}
	if (forwarding_is_on())
		log_info(
			"forwarding stays on, as it was before gwnat, and nothing is masqueraded now");
	if (!netlink_open(&module.netlink, NETLINK_GENERIC) && !module_find(&module))
		module_detach(&module);
	result = netlink_open(&rtnl, NETLINK_ROUTE);
	if (!result) {
		routes_sync(&rtnl, no_routes, NULL);
		result = netlink_open(&nft, NETLINK_NETFILTER);
	}
	if (!result)
		result = nft_delete_table(&nft);

	netlink_close(&module.netlink);
	netlink_close(&rtnl);
	netlink_close(&nft);
	object_release(no_routes);
	if (result)
		return fail_with(error, ERROR_KERNEL, "cannot delete table inet %s: %s (%s)",
				 NFT_TABLE, strerror(-result), advice(result));
	return 0;
}
