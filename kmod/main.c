// SPDX-License-Identifier: GPL-2.0
/* gwnat: a forwarding fast path that repeats what the stack has just decided.
 * docs/architecture.md is the map.
 */
#include "conn.h"
#include "gateway.h"
#include "netlink.h"

#include <linux/module.h>

static int __init gwnat_init(void)
{
	int err;

	err = gwnat_conn_cache_init();
	if (err)
		return err;
	err = gwnat_gateway_init();
	if (err)
		goto uninit_cache;
	err = gwnat_netlink_init();
	if (err)
		goto uninit_gateway;
	return 0;

uninit_gateway:
	gwnat_gateway_uninit();
uninit_cache:
	gwnat_conn_cache_uninit();
	return err;
}

static void __exit gwnat_exit(void)
{
	gwnat_netlink_uninit();
	gwnat_gateway_uninit();
	gwnat_conn_cache_uninit();
}

module_init(gwnat_init);
module_exit(gwnat_exit);

/* No MODULE_ALIAS_GENL_FAMILY: it would let any user load the module. */
MODULE_DESCRIPTION("NAT gateway fast path for cluster head nodes");
MODULE_LICENSE("GPL");
MODULE_VERSION(GWNAT_VERSION);
