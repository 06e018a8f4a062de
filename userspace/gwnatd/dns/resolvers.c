// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/dns/resolvers.h"

#include "base/timer.h"
#include "model/address_syntax.h"
#include "model/uplinks.h"
#include "netlink/route.h"

#define RESOLVED_STUB "127.0.0.53"

/* Returns whether it names systemd-resolved, which keeps the real ones in a file of its own. */
static bool read_resolv_conf(struct address_list *list, const char *path)
{
	FILE *file = fopen(path, "re");
	char line[256], word[64];
	bool has_stub = false;

	if (!file)
		return false;
	while (fgets(line, sizeof(line), file)) {
		struct parsed parsed = { 0 };

		if (sscanf(line, "nameserver %63[0-9a-fA-F:.]", word) != 1 ||
		    !parse_address(word, &parsed))
			continue;
		has_stub |= streq(word, RESOLVED_STUB);
		if (!prefix_is_loopback(&parsed.value.prefix))
			address_list_add(list, &parsed.value.prefix);
	}
	fclose(file);
	return has_stub;
}

struct address_list resolvers_of(const struct model *model)
{
	struct address_list list = { 0 };
	const struct item *item;

	object_for_each(item, model_settings(model), ITEM_RESOLVER)
		address_list_add(&list, &item->value.prefix);
	if (!list.count && read_resolv_conf(&list, "/etc/resolv.conf"))
		read_resolv_conf(&list, "/run/systemd/resolve/resolv.conf");
	address_list_sort(&list);
	return list;
}

/* That a zone masquerades is not enough, since nodes may be in it. */
static bool is_other_uplink(const struct host *host, const struct model *model, const char *usual,
			    const char *arrival)
{
	struct uplinks uplinks = uplinks_find(model, &host->links, &host->default_routes);
	const struct uplink *first = uplink_named(&uplinks, usual);
	const struct uplink *other = uplink_named(&uplinks, arrival);
	bool found = first && other && (other->routed || other->zone == first->zone);

	free(uplinks.list);
	return found;
}

/* Conntrack takes a node's forged answer for a reply, whichever interface it comes by. */
static bool may_arrive_by(struct host *host, const struct model *model, const struct prefix *source,
			  unsigned int index)
{
	struct route_answer back;
	char arrival[IFNAMSIZ];

	if (route_lookup(&host->rtnl, source, &back) || !back.unicast ||
	    !if_indextoname(index, arrival))
		return false;
	return streq(back.interface, arrival) ||
	       is_other_uplink(host, model, back.interface, arrival);
}

bool resolvers_trust(struct resolvers *r, const struct model *model,
		     const struct handed_packet *packet, const struct prefix *source)
{
	char address[ADDRESS_TEXT_MAX], key[ADDRESS_TEXT_MAX + 16];
	uint64_t now = boot_time();

	if (!packet->arrival)
		return true;
	if (!r->read_at || now > r->read_at + USEC_PER_SECOND) {
		resolvers_clear(r);
		r->trusted = resolvers_of(model);
		r->read_at = now;
	}
	if (packet->arrival == packet->departure || !address_list_has(&r->trusted, source))
		return false;
	snprintf(key, sizeof(key), "%s %u", prefix_text(source, address), packet->arrival);
	if (!dict_get(&r->genuine, key) && may_arrive_by(r->host, model, source, packet->arrival))
		dict_add_copy(&r->genuine, key, r);
	return dict_get(&r->genuine, key);
}

void resolvers_clear(struct resolvers *r)
{
	address_list_clear(&r->trusted);
	dict_free_keys(&r->genuine);
	r->read_at = 0;
}
