// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/guard.h"

#include <errno.h>

#include "base/log.h"
#include "model/address_syntax.h"
#include "model/rich.h"
#include "model/zone.h"
#include "netlink/route.h"
#include "ruleset/evaluate.h"

#define SSH_PORT 22
#define SOURCES_TRIED_MAX 64

struct doors {
	const struct model *model;
	const struct ruleset *rules;
	struct port_range ssh;
	unsigned int tried;
	struct scopes scopes;
};

static bool admits(const struct doors *d, const struct prefix *network,
		   const struct host_address *own)
{
	struct packet packet = packet_opening(IPPROTO_TCP, CLIENT_PORT, d->ssh.first);
	struct prefix sender =
		network->length ? address_within(network) : route_far_address(network->family);

	packet_set_end(&packet, SIDE_SOURCE, sender.family, sender.address, own->interface);
	packet_set_end(&packet, SIDE_DESTINATION, sender.family, own->address.address, "");
	return rules_admit(d->rules, &packet);
}

/* Returns whether there is one. */
static bool try_door(struct doors *d, const struct prefix *network, const struct host_address *own)
{
	struct gwnat_scope scope = scope_of_kinds(
		GWNAT_KIND_TCP << (network->family == AF_INET6 ? GWNAT_KIND_IPV6_SHIFT : 0));

	/* A full list would widen its last scope. */
	if (d->scopes.count == GWNAT_SCOPES_MAX || !admits(d, network, own))
		return false;
	scope_keep_prefix(&scope.ends[0], network);
	scope_keep_interfaces(&scope.ends[0], own->interface, IFNAMSIZ);
	scope_keep_ports(&scope.ends[1], d->ssh.first, d->ssh.first);
	scopes_add(&d->scopes, &scope);
	return true;
}

static void try_sources(struct doors *d, const struct prefix *prefix, const char *set,
			const struct host_address *own)
{
	const struct object *entries = set ? model_find(d->model, OBJECT_SET, set) : NULL;
	const struct item *entry;

	if (prefix->family == own->address.family && ++d->tried <= SOURCES_TRIED_MAX)
		try_door(d, prefix, own);
	if (!entries)
		return;
	object_for_each(entry, entries, ITEM_ENTRY) {
		if (++d->tried > SOURCES_TRIED_MAX)
			return;
		if (entry->value.prefix.family == own->address.family)
			try_door(d, &entry->value.prefix, own);
	}
}

static void try_rich_sources(struct doors *d, enum object_kind kind, const struct host_address *own)
{
	const struct object *object;
	const struct item *item;

	model_for_each(object, d->model, kind) {
		object_for_each(item, object, ITEM_RULE) {
			const struct rich_rule *rule = item->value.detail;

			if (rule->action == RICH_ACCEPT && !rule->source.negated)
				try_sources(d, &rule->source.prefix, rule->source.set, own);
		}
	}
}

/* Where strangers are refused, an administrator comes from this network or from a named source. */
static void try_narrower_doors(struct doors *d, const struct host_address *own)
{
	struct prefix subnet = prefix_shortened(own->address, own->subnet_length);
	const struct object *zone;
	const struct item *source;

	try_door(d, &subnet, own);
	d->tried = 0;
	model_for_each(zone, d->model, OBJECT_ZONE) {
		object_for_each(source, zone, ITEM_SOURCE) {
			if (zone_bans(zone) || d->tried > SOURCES_TRIED_MAX)
				break;
			try_sources(d, &source->value.prefix, source_set_name(source->text), own);
		}
	}
	d->tried = 0;
	try_rich_sources(d, OBJECT_ZONE, own);
	try_rich_sources(d, OBJECT_POLICY, own);
}

static void try_port(struct doors *d, const struct host *host, struct port_range ssh)
{
	d->ssh = ssh;
	host_addresses_for_each(own, &host->addresses)
		if (!streq(own->interface, "lo") &&
		    !try_door(d, &(struct prefix){ .family = own->address.family }, own))
			try_narrower_doors(d, own);
}

void guard_apply(struct host *host, const struct compiled *installed)
{
	const struct object *ssh = model_find(installed->model, OBJECT_SERVICE, "ssh");
	struct doors d = { .model = installed->rules->model, .rules = installed->rules };
	const struct item *port;
	int error;

	if (!host->module.attached)
		return;
	object_for_each(port, ssh, ITEM_PORT)
		try_port(&d, host, port->value.ports);
	if (!object_has_any(ssh, ITEM_PORT))
		try_port(&d, host, (struct port_range){ IPPROTO_TCP, SSH_PORT, SSH_PORT });
	error = module_guard(&host->module, &d.scopes);
	if (error && error != -ENOENT)
		log_warning("the module will not stand in for a flushed table: %s",
			    netlink_strerror(&host->module.netlink, error));
}
