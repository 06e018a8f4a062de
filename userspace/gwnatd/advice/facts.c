// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/facts.h"

#include "ruleset/compile.h"

struct ruleset *rules_for(const struct facts *facts, const struct model *model)
{
	const struct compile_options options = { .links = facts->host->links,
						 .addresses = facts->host->addresses,
						 .default_routes = facts->host->default_routes,
						 .supplement = facts->supplement,
						 .learned = &facts->dns->entries.learned,
						 .forwards_ipv6 = true,
						 .early_route_check = facts->early_route_check };

	return ruleset_compile(model, &options);
}
