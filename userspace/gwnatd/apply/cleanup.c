// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/cleanup.h"

#include <unistd.h>

#include "base/log.h"
#include "gwnatd/apply/return_paths.h"
#include "gwnatd/apply/routes.h"
#include "gwnatd/apply/shaping.h"
#include "gwnatd/apply/sysctls.h"
#include "gwnatd/host/sysctl.h"
#include "netlink/nft_commit.h"
#include "netlink/nft_translators.h"
#include "netlink/route.h"
#include "ruleset/names.h"

struct handover {
	int family;
	const char *title, *sysctl;
	struct translators translators;
};

#define FAMILIES 2

/* accept_ra goes with forwarding: set back, it would lose the advertised router. */
static bool is_taken_over(const char *name, const void *context)
{
	const struct handover *ipv4 = context, *ipv6 = ipv4 + 1;

	return (ipv4->translators.other && streq(name, IPV4_FORWARDING)) ||
	       (ipv6->translators.other && strstr(name, "net/ipv6/"));
}

/* Even if it was on before gwnat: what translated then, such as firewalld, is gone now. */
static int end_forwarding(const struct handover *h, bool has_run, struct error *error)
{
	/* After a flush, nothing tells what the table did. */
	bool translated = h->translators.has_own_rules ? h->translators.gwnat : has_run;

	if (!forwarding_is_on(h->family))
		return 0;
	if (h->translators.other) {
		log_info("%s forwarding stays on, because another firewall translates", h->title);
	} else if (translated) {
		if (sysctl_write(h->sysctl, 0))
			return fail_with(error, ERROR_KERNEL,
					 "cannot set %s to 0: %m; gwnat's rules stay", h->sysctl);
		log_info(
			"switched %s forwarding off, because nothing else is seen to translate; if something does: sysctl -w %s=1",
			h->title, h->sysctl);
	}
	return 0;
}

static int hand_over(struct host *host, const struct store *store, struct error *error)
{
	struct handover families[FAMILIES] = {
		{ .family = AF_INET, .title = "IPv4", .sysctl = IPV4_FORWARDING },
		{ .family = AF_INET6, .title = "IPv6", .sysctl = IPV6_FORWARDING },
	};
	bool has_run = !access(store->kept[KEPT_SYSCTLS].path, F_OK) ||
		       !access(store->kept[KEPT_COUNTERS].path, F_OK);

	host_read_default_routes(host);
	for (struct handover *h = families; h < families + FAMILIES; h++) {
		int result = nft_find_translators(&host->nft, h->family, &host->default_routes,
						  &h->translators);

		if (result)
			return fail_with(error, ERROR_KERNEL, "cannot read the ruleset: %s (%s)",
					 strerror(-result), nft_advice(result));
	}
	if (sysctls_restore(&store->kept[KEPT_SYSCTLS], is_taken_over, families, error))
		return -1;
	for (struct handover *h = families; h < families + FAMILIES; h++)
		if (end_forwarding(h, has_run, error))
			return -1;
	return 0;
}

struct default_routes {
	struct route *own;
	size_t count;
	bool has_foreign[FAMILIES];
};

static void note_default(const struct route *route, uint8_t protocol, void *context)
{
	struct default_routes *found = context;

	if (!route_is_default(route))
		return;
	if (protocol == ROUTE_PROTOCOL_GWNAT)
		*array_push(found->own, found->count) = *route;
	else
		found->has_foreign[route->destination.family == AF_INET6] = true;
}

/* Without any default route, the administrator's own SSH session would end. */
static void remove_routes(struct netlink *rtnl)
{
	struct object *no_routes = object_new(OBJECT_ROUTES, "");
	struct default_routes found = { 0 };

	routes_read(rtnl, note_default, &found);
	json_decref(routes_apply(rtnl, no_routes, &(struct pinger){ 0 }));
	for (size_t i = 0; i < found.count; i++) {
		const struct route *route = &found.own[i];

		if (!found.has_foreign[route->destination.family == AF_INET6] &&
		    !route_add(rtnl, route))
			log_info(
				"the default route by %s stays until a reboot, because this host has no other",
				route->device);
	}
	object_release(no_routes);
	free(found.own);
}

int kernel_cleanup(struct host *host, const struct store *store, struct error *error)
{
	int result;

	/* Forwarding ends first, or private sources would leave once the rules are gone. */
	if (hand_over(host, store, error))
		return -1;
	if (!module_find(&host->module))
		module_detach(&host->module);
	remove_routes(&host->rtnl);
	return_paths_apply(&(struct return_paths){ 0 }, host, NULL);
	shaping_remove(host);
	result = nft_delete_table(&host->nft);
	if (result)
		return fail_with(error, ERROR_KERNEL, "cannot delete table inet %s: %s (%s)",
				 NFT_TABLE, strerror(-result), nft_advice(result));
	return 0;
}
