// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/change/new_blocks.h"

#include "base/json.h"
#include "base/warnings.h"
#include "state/blocks.h"

static const json_t *new_block_of(const struct prospect *p, const struct address_list *suspects,
				  const struct prefix *address, bool all)
{
	if (!address_list_has(suspects, address) ||
	    block_of(p->facts->supplement->blocks, p->facts->rules->model, address, all))
		return NULL;
	return block_of(p->supplement->blocks, p->rules->model, address, all);
}

int check_new_blocks(const struct prospect *prospect, const struct address_list *suspects,
		     const struct prefix *ssh_client, json_t *warnings, struct error *error)
{
	const json_t *block = new_block_of(prospect, suspects, ssh_client, true);
	char text[ADDRESS_TEXT_MAX];

	if (block)
		return fail_with(
			error, ERROR_CONFLICT,
			"that would cut your own SSH connection, from %s, as %.200s is "
			"blocked with --all; leave that address out, or log in from elsewhere",
			prefix_text(ssh_client, text), json_text(block, "what"));
	host_addresses_for_each(own, &prospect->facts->host->addresses) {
		if (prefix_is_loopback(&own->address) || prefix_is_link_local(&own->address))
			continue;
		block = new_block_of(prospect, suspects, &own->address, false);
		if (!*json_text(block, "set"))
			continue;
		warnings_add(warnings,
			     "the blocked %s takes in %s, of this host's own network on %s; unless "
			     "you mean that, take the network out of the set",
			     json_text(block, "what"), prefix_text(&own->address, text),
			     own->interface);
		break;
	}
	return 0;
}
