// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/doctor/egress.h"

#include "base/json.h"
#include "base/text.h"
#include "gwnatd/advice/listening.h"
#include "model/ha.h"
#include "model/zone.h"
#include "probe/simulate.h"

#define RECENTLY_USEC (3600 * USEC_PER_SECOND)

static bool can_ask(struct examination *e, const struct prefix *node, const struct prefix *resolver)
{
	struct probe probe = { .terrain = &e->terrain.terrain,
			       .source = { *node, CLIENT_PORT },
			       .destination = { *resolver, DNS_PORT },
			       .protocol = IPPROTO_UDP };
	struct simulation sim;

	if (node->family != resolver->family ||
	    probe_find_arrival(&probe, "", &(struct error){ 0 }))
		return false;
	sim = simulate(&probe, e->facts->rules);
	return !sim.obstacle && sim.by_rules == OUTCOME_ACCEPT;
}

static bool is_inside(const struct examination *e, const char *interface)
{
	for_each_leg(leg, e)
		if (!leg->uplink && streq(leg->name, interface))
			return true;
	return false;
}

static void check_way_to_a_resolver(struct examination *e, const struct address_list *trusted)
{
	const struct object *zone = NULL;

	host_addresses_for_each(own, &e->facts->host->addresses) {
		struct prefix node = neighbour_of(own);

		if (!is_inside(e, own->interface) || prefix_is_link_local(&node))
			continue;
		zone = zone_of_sender(e->model, &node, own->interface);
		if (can_ask(e, &node, &own->address))
			return;
		for (size_t i = 0; i < trusted->count; i++)
			if (can_ask(e, &node, &trusted->prefixes[i]))
				return;
	}
	if (zone)
		fix_by(finding(e, SEVERITY_WARNING, "no-resolver",
			       "The nodes may ask no trusted resolver, so the names in sets open nothing. "
			       "Let them ask one on this host, or allow the service dns to one beyond it."),
		       "gwctl zone add %s --service dns", zone->name);
}

static void check_untrusted(struct examination *e, const struct address_list *trusted)
{
	const struct dns_watch *dns = e->facts->dns;
	char text[ADDRESS_TEXT_MAX];

	if (!dns->untrusted_at || dns->untrusted_at + RECENTLY_USEC < boot_time() ||
	    address_list_has(trusted, &dns->untrusted))
		return;
	prefix_text(&dns->untrusted, text);
	fix_by(finding(e, SEVERITY_WARNING, "untrusted-resolver",
		       "A node has asked %s for a set's name. That resolver is not trusted, so its "
		       "answer opened nothing. If it is one of yours, trust it.",
		       text),
	       "gwctl settings --resolver %s", text);
}

static void check_names(struct examination *e)
{
	const struct dns_watch *dns = e->facts->dns;
	struct address_list trusted = resolvers_of(e->model);

	if (dns->error)
		fix_by(finding(e, SEVERITY_ERROR, "dns-queue",
			       "gwnatd cannot read DNS answers from netfilter queue %d (%s), so the "
			       "names in sets open nothing. Another program may have that queue.",
			       DNS_QUEUE, strerror(-dns->error)),
		       "modprobe nfnetlink_queue && systemctl restart gwnatd");
	if (dns->entries.kernel_error)
		fix_by(finding(e, SEVERITY_ERROR, "dns-queue",
			       "The kernel took no address for a name (%s). They go by the loopback "
			       "interface.",
			       strerror(dns->entries.kernel_error)),
		       "ip link set lo up");
	if (dns->group_error)
		fix_by(finding(e, SEVERITY_WARNING, "dns-group",
			       "gwnatd cannot use UDP port %d (%s), so after a failover the nodes must "
			       "look names up again. Find what has that port.",
			       NAMES_PORT, strerror(-dns->group_error)),
		       "ss -ulpn sport = :%d", NAMES_PORT);
	if (entries_open_count(&dns->entries) > LEARNED_MAX * 9 / 10)
		fix_by(finding(e, SEVERITY_WARNING, "names-full",
			       "Nearly %d addresses are open by name, and no more will be. Narrow a "
			       "wildcard, or shorten the margin.",
			       LEARNED_MAX),
		       "gwctl settings --name-margin 120");
	check_way_to_a_resolver(e, &trusted);
	check_untrusted(e, &trusted);
	address_list_clear(&trusted);
}

static void check_grants(struct examination *e)
{
	const json_t *grant;
	size_t i;

	json_array_foreach(e->facts->supplement->grants, i, grant) {
		char *label;

		if (json_count(grant, "expires"))
			continue;
		label = shell_word(json_text(grant, "label"));
		fix_by(finding(e, SEVERITY_INFO, "endless-grant",
			       "Grant %s has no timeout, so its nodes stay in set %s until it is revoked.",
			       json_text(grant, "label"), json_text(grant, "set")),
		       "gwctl revoke --label %s", label);
		free(label);
		return;
	}
}

static void check_feeds(struct examination *e)
{
	const struct object *set;

	model_for_each(set, e->model, OBJECT_SET) {
		const char *path = object_text(set, ITEM_FILE);
		const struct feed *feed =
			path ? dict_get(&e->facts->supplement->feeds, path) : NULL;

		if (feed && feed->failure)
			fix_by(finding(e, SEVERITY_WARNING, "feed-failed",
				       "Set %s keeps the %u entries that its file last had: %s. Mend the "
				       "file first.",
				       set->name, feed->entries->items.count, feed->failure),
			       "gwctl set refresh %s", set->name);
	}
}

static void check_blocks(struct examination *e)
{
	const json_t *block;
	size_t i;

	json_array_foreach(e->facts->supplement->blocks, i, block) {
		const char *set = json_text(block, "set");

		if (*set && !model_find(e->model, OBJECT_SET, set))
			fix_by(finding(e, SEVERITY_WARNING, "empty-block",
				       "Set %s is blocked, but there is no such set any more. Make it "
				       "again, or lift the block.",
				       set),
			       "gwctl unblock set:%s", set);
	}
}

void examine_egress(struct examination *e)
{
	if (e->facts->dns->mode == DNS_HELD)
		check_names(e);
	check_grants(e);
	check_feeds(e);
	check_blocks(e);
}
