// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/table.h"

#include <errno.h>
#include <net/if.h>

#include "base/log.h"
#include "netlink/nft_commit.h"
#include "ruleset/compile.h"
#include "ruleset/names.h"

struct compiled compiled_from(const struct model *model, const struct compile_options *options)
{
	struct model *own = model_copy(model);

	return (struct compiled){ own, ruleset_compile(own, options), *options };
}

void compiled_clear(struct compiled *compiled)
{
	ruleset_free(compiled->rules);
	model_free(compiled->model);
	*compiled = (struct compiled){ 0 };
}

/* Returns the bits of the helpers that @next is the first to use, and that the kernel lacks. */
static unsigned int find_missing_helpers(struct netlink *nft, const struct ruleset *installed,
					 const struct ruleset *next)
{
	const struct helper *helper;
	unsigned int missing = 0;

	dict_for_each(helper, &next->helpers) {
		if ((installed && dict_get(&installed->helpers, helper->object_name)) ||
		    nft_has_helper(nft, helper))
			continue;
		log_warning("the kernel has no conntrack helper %s; its ports are open without it",
			    helper->name);
		missing |= BIT(helper - helpers);
	}
	return missing;
}

static bool is_new_chain(const struct ruleset *installed, const struct ruleset *next,
			 const char *name)
{
	return dict_get(&next->chains, name) && !(installed && dict_get(&installed->chains, name));
}

/* Returns whether @refusal was for want of something that the rules can do without. */
static bool do_without(struct netlink *nft, const struct ruleset *installed, struct compiled *next,
		       int refusal)
{
	unsigned int missing =
		refusal == -ENOENT ? find_missing_helpers(nft, installed, next->rules) : 0;

	if (missing)
		next->options.missing_helpers |= missing;
	else if (refusal == -ENOENT && !next->options.lacks_nft_queue &&
		 is_new_chain(installed, next->rules, CHAIN_DNS_QUEUE))
		next->options.lacks_nft_queue = true;
	else if (refusal == -ENOENT && is_new_chain(installed, next->rules, CHAIN_DNS_COPY))
		next->options.lacks_nflog = true;
	else if (refusal == -EOPNOTSUPP && !next->options.early_route_check)
		next->options.early_route_check = true;
	else
		return false;
	ruleset_free(next->rules);
	next->rules = ruleset_compile(next->model, &next->options);
	return true;
}

/* nftables loads a helper, but not the module that rewrites the addresses in its payload. */
static void load_nat_helpers(struct netlink *nft, const struct ruleset *installed,
			     const struct ruleset *next)
{
	const struct helper *helper;

	dict_for_each(helper, &next->helpers) {
		struct helper alias = *helper;
		char module[IFNAMSIZ];

		if (!helper->nat_alias ||
		    (installed && dict_get(&installed->helpers, helper->object_name)))
			continue;
		/* The kernel knows no such helper, so it asks modprobe, which knows the alias. */
		alias.name = alias.object_name = helper->nat_alias;
		alias.family = AF_INET;
		nft_has_helper(nft, &alias);
		/*
		 * Run from a build or a DESTDIR, gwnatd has no aliases, but has CAP_SYS_MODULE. For
		 * such a caller, the kernel tries a missing interface's name as a module's.
		 */
		snprintf(module, sizeof(module), "nf_%s", helper->nat_alias);
		if_nametoindex(module);
	}
}

int table_commit(struct netlink *nft, const struct ruleset *installed, struct compiled *next,
		 bool *replaced, struct error *error)
{
	int result;

	load_nat_helpers(nft, installed, next->rules);
	do
		result = nft_commit(nft, installed, next->rules);
	while (do_without(nft, installed, next, result));
	*replaced = !installed || result;
	if (result && installed && !nft_commit(nft, NULL, next->rules)) {
		log_warning("replaced the table, as the kernel refused to edit it: %s",
			    strerror(-result));
		return 0;
	}
	if (result)
		return fail_with(error, ERROR_KERNEL, "the kernel refused the rules: %s (%s)",
				 netlink_strerror(nft, result), nft_advice(result));
	return 0;
}
