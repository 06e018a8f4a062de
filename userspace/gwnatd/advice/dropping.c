// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/dropping.h"

#include "base/text.h"
#include "base/warnings.h"
#include "gwnatd/advice/listening.h"
#include "model/zone.h"
#include "netlink/nft_chains.h"

struct audience {
	const struct model *model;
	json_t *warnings;
};

char *legacy_chain_fix(const struct legacy_chain *chain)
{
	char *table = shell_word(chain->table), *fix;

	if (chain->refusing_rule)
		fix = xasprintf("%s -t %s -D %s %u", chain->command, table, chain->name,
				chain->refusing_rule);
	else
		fix = xasprintf("%s -t %s -P %s ACCEPT", chain->command, table, chain->name);
	free(table);
	return fix;
}

static void warn(json_t *warnings, const char *chain, const char *family, const char *table,
		 const char *fix)
{
	warnings_add(warnings,
		     "chain %s of table %s %s refuses forwarded packets, even those that gwnat "
		     "accepts; to leave the decision to gwnat, run: %s",
		     chain, family, table, fix);
}

static void warn_of_chain(const struct dropping_chain *chain, void *warnings)
{
	if (!chain->has_exception)
		warn(warnings, chain->name, chain->family, chain->table, chain->fix);
}

static void warn_of_legacy_chain(const struct legacy_chain *chain, void *context)
{
	const struct audience *to = context;
	char *fix;

	if (!chain->drops || !model_forwards(to->model, chain->family))
		return;
	fix = legacy_chain_fix(chain);
	warn(to->warnings, chain->name, chain->command, chain->table, fix);
	free(fix);
}

/* The first that leads to nodes, or NULL. */
static const char *inside_interface(const struct host *host, const struct model *model)
{
	host_addresses_for_each(own, &host->addresses) {
		const struct object *zone;
		struct prefix node = neighbour_of(own);

		if (streq(own->interface, "lo") || is_guest_bridge_name(own->interface))
			continue;
		zone = zone_of_sender(model, &node, own->interface);
		if (!object_masquerades(zone) &&
		    (zone != zone_default(model) ||
		     object_find(zone, ITEM_INTERFACE, own->interface)))
			return own->interface;
	}
	return NULL;
}

void warn_of_dropping_chains(const struct facts *facts, const struct model *model, json_t *warnings)
{
	bool ipv4 = model_forwards(model, AF_INET), ipv6 = model_forwards(model, AF_INET6);
	struct chain_question question = { 0 };

	if (!ipv4 && !ipv6)
		return;
	if (ipv4 != ipv6)
		question.family = ipv4 ? AF_INET : AF_INET6;
	question.interface = inside_interface(facts->host, model);
	nft_find_dropping_chains(&facts->host->nft, question, warn_of_chain, warnings);
	legacy_read_chains(warn_of_legacy_chain, &(struct audience){ model, warnings });
}
