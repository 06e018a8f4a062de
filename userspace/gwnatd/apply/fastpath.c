// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/fastpath.h"

#include <errno.h>

#include "base/log.h"

void fastpath_configure(struct host *host, const struct model *model)
{
	const struct module_settings settings = {
		.enabled = object_number(model_settings(model), ITEM_FASTPATH),
		.direct_tier = object_number(model_settings(model), ITEM_FASTPATH_DIRECT),
		.opt_out_mark = object_number(model_settings(model), ITEM_NO_FASTPATH_MARK),
	};
	int error = host_module_is_usable(host) ? module_configure(&host->module, &settings) : 0;

	/* A module that has just gone has its event on the way. */
	if (error && error != -ENOENT) {
		host_note_module_refusal(host, error);
		log_warning("no fast path: %s", host->module_refusal);
	}
	host->module.attached = host_module_is_usable(host) && !error;
	/* Otherwise it would go on under an earlier daemon's settings, and miss every change. */
	if (host->module.family && !host->module.attached)
		module_detach(&host->module);
}
