// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/guard.h"

#include <errno.h>

#include "base/log.h"
#include "netlink/route.h"
#include "ruleset/evaluate.h"

#define SSH_PORT 22
#define SOURCES_TRIED_MAX 64

struct doors {
	const struct ruleset *rules;
	struct port_range ssh;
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

/* Where strangers are refused, an administrator comes from this network or from a bound source. */
static void try_narrower_doors(struct doors *d, const struct model *model,
			       const struct host_address *own)
{
	struct prefix subnet = prefix_shortened(own->address, own->subnet_length);
	const struct object *zone;
	const struct item *source;
	unsigned int tried = 0;

	try_door(d, &subnet, own);
	model_for_each(zone, model, OBJECT_ZONE) {
		object_for_each(source, zone, ITEM_SOURCE) {
			if (++tried > SOURCES_TRIED_MAX)
				return;
			if (source->value.prefix.family == own->address.family)
				try_door(d, &source->value.prefix, own);
		}
	}
}

void guard_apply(struct host *host, const struct compiled *installed)
{
	const struct object *ssh = model_find(installed->model, OBJECT_SERVICE, "ssh");
	struct doors d = { .rules = installed->rules, .ssh = { IPPROTO_TCP, SSH_PORT, SSH_PORT } };
	const struct item *port;
	int error;

	if (!host->module.attached)
		return;
	object_for_each(port, ssh, ITEM_PORT)
		d.ssh = port->value.ports;
	host_addresses_for_each(own, &host->addresses)
		if (!streq(own->interface, "lo") &&
		    !try_door(&d, &(struct prefix){ .family = own->address.family }, own))
			try_narrower_doors(&d, installed->model, own);
	error = module_guard(&host->module, &d.scopes);
	if (error && error != -ENOENT)
		log_warning("the module will not stand in for a flushed table: %s",
			    netlink_strerror(&host->module.netlink, error));
}
