// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/facts.h"

#include "ruleset/compile.h"

struct ruleset *rules_for(const struct facts *facts, const struct model *model)
{
	const struct compile_options options = { .addresses = facts->host->addresses,
						 .early_route_check = facts->early_route_check };

	return ruleset_compile(model, &options);
}
