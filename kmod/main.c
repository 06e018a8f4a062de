// SPDX-License-Identifier: GPL-2.0
/* gwnat: a forwarding fast path that repeats what the stack has just decided.
 * docs/contributing/architecture.md is the map.
 */
#include "conn_table.h"
#include "netlink.h"
#include "pernet.h"
#include "reaper.h"

#include <linux/module.h>

static int __init gwnat_init(void)
{
	int err;

	err = gwnat_conn_cache_init();
	if (err)
		return err;
	err = gwnat_reaper_workqueue_init();
	if (err)
		goto uninit_cache;
	err = gwnat_pernet_init();
	if (err)
		goto uninit_workqueue;
	err = gwnat_netlink_init();
	if (err)
		goto uninit_pernet;
	return 0;

uninit_pernet:
	gwnat_pernet_uninit();
uninit_workqueue:
	gwnat_reaper_workqueue_uninit();
uninit_cache:
	gwnat_conn_cache_uninit();
	return err;
}

static void __exit gwnat_exit(void)
{
	gwnat_netlink_uninit();
	gwnat_pernet_uninit();
	gwnat_reaper_workqueue_uninit();
	gwnat_conn_cache_uninit();
}

module_init(gwnat_init);
module_exit(gwnat_exit);

/* No MODULE_ALIAS_GENL_FAMILY: it would let any user load the module. */
MODULE_DESCRIPTION("NAT gateway fast path for cluster head nodes");
MODULE_LICENSE("GPL");
MODULE_VERSION(GWNAT_VERSION);
