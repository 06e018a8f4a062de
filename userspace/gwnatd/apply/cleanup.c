// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/cleanup.h"

#include "base/log.h"
#include "gwnatd/apply/routes.h"
#include "gwnatd/apply/sysctls.h"
#include "gwnatd/host/sysctl.h"
#include "netlink/nft_commit.h"
#include "ruleset/names.h"

int kernel_cleanup(struct host *host, const struct kept_file *sysctls, struct error *error)
{
	struct object *no_routes;
	int result;

	/* Forwarding ends first, or private sources would leave once the rules are gone. */
	if (sysctls_restore(sysctls, error))
		return -1;
	if (forwarding_is_on(AF_INET))
		log_info(
			"forwarding stays on, as it was before gwnat, and nothing is masqueraded now");
	if (!module_find(&host->module))
		module_detach(&host->module);
	no_routes = object_new(OBJECT_ROUTES, "");
	json_decref(routes_apply(&host->rtnl, no_routes));
	object_release(no_routes);
	result = nft_delete_table(&host->nft);
	if (result)
		return fail_with(error, ERROR_KERNEL, "cannot delete table inet %s: %s (%s)",
				 NFT_TABLE, strerror(-result), nft_advice(result));
	return 0;
}
