// SPDX-License-Identifier: GPL-2.0
/* The life of the module in one namespace: attach, configure, detach. */
#include "pernet.h"

#include "approval.h"
#include "batch.h"
#include "commits.h"
#include "conn_table.h"
#include "devices.h"
#include "guard.h"
#include "learn.h"
#include "path.h"
#include "reaper.h"
#include "redirect.h"

#include <linux/random.h>
#include <linux/slab.h>
#include <net/netns/generic.h>

static unsigned int gwnat_net_id __read_mostly;

static struct gwnat_gateway **gateway_slot(const struct net *net)
{
	return net_generic(net, gwnat_net_id);
}

/* NULL until attached. The generic netlink mutex keeps it alive. */
struct gwnat_gateway *gwnat_gateway_of(const struct net *net)
{
	return *gateway_slot(net);
}

static void start_leasing(struct gwnat_gateway *gw)
{
	gwnat_batches_start(gw);
	gwnat_devices_set_hooked(gw, true);
	gwnat_reaper_start(gw);
	/* The learn hook may use a batch at once. Pairs with gwnat_generation_sample() there. */
	smp_store_release(&gw->settings.enabled, true);
}

/* The hooks go last: until conntrack has every TCP window back, they are what
 * tells it of the packets that it missed.
 */
static void stop_leasing(struct gwnat_gateway *gw)
{
	WRITE_ONCE(gw->settings.enabled, false);
	gwnat_generation_bump(gw);
	synchronize_net();
	gwnat_batches_stop(gw);
	gwnat_reaper_stop(gw);
	gwnat_devices_set_hooked(gw, false);
}

void gwnat_gateway_configure(struct gwnat_gateway *gw, const struct gwnat_settings *settings)
{
	WRITE_ONCE(gw->settings.direct, settings->direct);
	WRITE_ONCE(gw->settings.max_connections, settings->max_connections);
	WRITE_ONCE(gw->settings.opt_out_mark, settings->opt_out_mark);
	gwnat_generation_bump(gw);

	if (settings->enabled && !gw->settings.enabled)
		start_leasing(gw);
	else if (!settings->enabled && gw->settings.enabled)
		stop_leasing(gw);
}

struct gwnat_gateway *gwnat_gateway_attach(struct net *net)
{
	struct gwnat_gateway *gw;
	int err = -ENOMEM;

	gw = kzalloc(sizeof(*gw), GFP_KERNEL);
	if (!gw)
		return ERR_PTR(-ENOMEM);
	gw->net = net;
	gw->settings.direct = true;
	gw->instance = get_random_u64();
	gwnat_reaper_init(gw);

	gw->stats = alloc_percpu(struct gwnat_stats);
	if (!gw->stats)
		goto free_gateway;
	err = gwnat_batches_init(gw);
	if (err)
		goto free_stats;
	err = gwnat_conns_init(gw);
	if (err)
		goto free_batches;
	err = gwnat_paths_init(gw);
	if (err)
		goto free_conns;
	err = gwnat_devices_init(gw);
	if (err)
		goto free_paths;
	err = gwnat_commits_listen(gw);
	if (err)
		goto free_ports;
	err = gwnat_redirect_register(gw);
	if (err)
		goto stop_commits;
	err = gwnat_learn_register(gw);
	if (err)
		goto unregister_redirect;

	*gateway_slot(net) = gw;
	return gw;

unregister_redirect:
	gwnat_redirect_unregister(gw);
stop_commits:
	gwnat_commits_stop(gw);
free_ports:
	synchronize_net();
	gwnat_devices_uninit(gw);
free_paths:
	rhashtable_destroy(&gw->paths);
free_conns:
	rhashtable_destroy(&gw->conns);
free_batches:
	gwnat_batches_uninit(gw);
free_stats:
	free_percpu(gw->stats);
free_gateway:
	kfree(gw);
	return ERR_PTR(err);
}

void gwnat_gateway_detach(struct net *net)
{
	struct gwnat_gateway *gw = gwnat_gateway_of(net);

	if (!gw)
		return;
	*gateway_slot(net) = NULL;

	if (gw->settings.enabled)
		stop_leasing(gw);
	gwnat_guard_remove(gw);
	gwnat_learn_unregister(gw);
	gwnat_redirect_unregister(gw);
	synchronize_net();
	gwnat_commits_stop(gw);
	gwnat_approval_free(gw);
	gwnat_devices_uninit(gw);
	/* Routes and conntrack entries must be back before their namespace goes. */
	rcu_barrier();

	rhashtable_destroy(&gw->paths);
	rhashtable_destroy(&gw->conns);
	gwnat_batches_uninit(gw);
	free_percpu(gw->stats);
	kfree(gw);
}

static struct pernet_operations gwnat_net_ops = {
	.exit = gwnat_gateway_detach,
	.id = &gwnat_net_id,
	.size = sizeof(struct gwnat_gateway *),
};

int __init gwnat_pernet_init(void)
{
	return register_pernet_subsys(&gwnat_net_ops);
}

void gwnat_pernet_uninit(void)
{
	unregister_pernet_subsys(&gwnat_net_ops);
}
