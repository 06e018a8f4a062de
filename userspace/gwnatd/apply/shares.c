// SPDX-License-Identifier: GPL-2.0
/* Each deletion also takes the copy from the new holder, which must have committed it by then. */
#include "gwnatd/apply/shares.h"

#include <linux/netfilter/nf_conntrack_common.h>

#include "model/ha.h"
#include "netlink/route.h"

#define GRACE_SECONDS 3
/* When a split heals, there is a commit though no address moves. */
#define REPEAT_SECONDS 3600

static bool holds(const struct host *host, const struct share *share)
{
	return host_has_address(&host->addresses, &share->ipv4.public.address);
}

static bool lies_behind(struct host *host, const struct prefix *address, const char *interface)
{
	struct route_answer route;

	return !route_lookup(&host->rtnl, address, &route) && route.unicast &&
	       streq(route.interface, interface);
}

static bool is_routed_by_another(struct host *host, const struct object *ha,
				 const struct prefix *node, const struct prefix *remote)
{
	const struct share *share = share_of_node(ha, node);

	return share && !holds(host, share) &&
	       lies_behind(host, node, object_text(ha, ITEM_INSIDE)) &&
	       lies_behind(host, remote, object_text(ha, ITEM_OUTSIDE));
}

static bool is_anothers(const struct conntrack_entry *entry, void *context)
{
	const struct shares *shares = context;
	const struct object *ha = model_ha(shares->installed->model);
	const struct prefix *source = &entry->source.address, *to = &entry->destination.address;
	const struct item *item;

	/* A node of another share may well talk to this one's address. */
	object_for_each(item, ha, ITEM_SHARE)
		if (share_floats(item->value.detail, &entry->reply_destination.address))
			return !holds(shares->host, item->value.detail);
	object_for_each(item, ha, ITEM_SHARE) {
		const struct floating_pair *pair = share_pair(item->value.detail, to->family);

		if (pair && prefix_equal(to, &pair->public.address) &&
		    !prefix_equal(&entry->reply_source.address, to))
			return !holds(shares->host, item->value.detail);
	}
	return source->family == AF_INET6 && !(entry->status & IPS_NAT_MASK) &&
	       (is_routed_by_another(shares->host, ha, source, to) ||
		is_routed_by_another(shares->host, ha, to, source));
}

static void on_due(void *context)
{
	struct shares *shares = context;

	if (!ha_is_on(model_ha(shares->installed->model)))
		return;
	revocation_start(&shares->foreign);
	timer_within(&shares->due, REPEAT_SECONDS * USEC_PER_SECOND);
}

void shares_apply(struct shares *shares)
{
	const struct object *ha = model_ha(shares->installed->model);
	uint64_t held = 0, wait = GRACE_SECONDS + 2 * object_number(ha, ITEM_REFRESH);
	const struct item *item;

	object_for_each(item, ha, ITEM_SHARE)
		held = held << 1 | holds(shares->host, item->value.detail);
	if (!ha_is_on(ha) || (timer_is_set(&shares->due) && held == shares->held))
		return;
	shares->held = held;
	timer_set(&shares->due, boot_time() + wait * USEC_PER_SECOND);
}

void shares_init(struct shares *shares, sd_event *loop, struct host *host,
		 const struct compiled *installed, struct walker *walker)
{
	*shares = (struct shares){ .host = host, .installed = installed };
	shares->foreign = (struct revocation){
		.walker = walker,
		.nft = &host->nft,
		.what = "connections that other gateways serve",
		.selects = is_anothers,
		.context = shares,
	};
	timer_init(&shares->due, loop, on_due, shares);
}

void shares_uninit(struct shares *shares)
{
	timer_uninit(&shares->due);
}
