// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/listening.h"

#include "model/zone.h"
#include "net/link.h"
#include "ruleset/allow.h"

#define SERVICE_PORTS_MAX 6 /* a larger service opens too much to suggest for one port */
/* From here on, a listener's port was more likely picked at random. */
#define EPHEMERAL_PORTS_START 32768

static const char *const cluster_services[] = { "cluster-head", "pxe",	    "beegfs", "flexlm",
						"lustre",	"warewulf", "xcat" };

struct prefix neighbour_of(const struct host_address *own)
{
	struct prefix neighbour = own->address;

	neighbour.address[neighbour.length / 8 - 1] ^= 3;
	return neighbour;
}

const struct object *zone_of_sender(const struct model *model, const struct prefix *sender,
				    const char *interface)
{
	return zone_of_end(model, sender, interface, ITEM_INGRESS_PRIORITY);
}

bool listener_serves(const struct listener *listener, const struct host_address *own)
{
	char device[IFNAMSIZ];

	/* libvirt's DHCP server has every address, but hears only its own bridge. */
	if (listener->interface && if_indextoname(listener->interface, device) &&
	    is_guest_bridge_name(device) && !streq(device, own->interface))
		return false;
	return !listener->address.family || prefix_contains(&listener->address, &own->address);
}

struct packet listener_call(const struct listener *listener, const struct prefix *sender,
			    const struct host_address *own)
{
	struct packet packet = packet_opening(listener->protocol, CLIENT_PORT, listener->port);

	packet_set_end(&packet, SIDE_SOURCE, sender->family, sender->address, own->interface);
	packet_set_end(&packet, SIDE_DESTINATION, sender->family, own->address.address, "");
	return packet;
}

static bool has_port(const struct object *service, const struct port_range *port)
{
	const struct item *item;

	object_for_each(item, service, ITEM_PORT)
		if (ports_overlap(&item->value.ports, port))
			return item->value.ports.last - item->value.ports.first < SERVICE_PORTS_MAX;
	return false;
}

const struct object *smallest_service(const struct model *model, uint8_t protocol, uint16_t port)
{
	const struct object *service, *best = NULL;

	model_for_each(service, model, OBJECT_SERVICE)
		if (service->counts[ITEM_PORT] <= SERVICE_PORTS_MAX &&
		    has_port(service, &(struct port_range){ protocol, port, port }) &&
		    !object_has_any(service, ITEM_DESTINATION) &&
		    !object_has_any(service, ITEM_INCLUDE) &&
		    (!best || service->counts[ITEM_PORT] < best->counts[ITEM_PORT]))
			best = service;
	return best;
}

static void open_cluster_service(struct object *zone, const struct model *model,
				 const struct packet *call)
{
	for (size_t i = 0; i < ARRAY_SIZE(cluster_services); i++) {
		const struct object *service =
			model_find(model, OBJECT_SERVICE, cluster_services[i]);
		const struct item *part = opening_for(model, service, call);

		if (!part)
			continue;
		object_add_text(zone, ITEM_SERVICE, "%s",
				part->id == ITEM_INCLUDE ? part->text : service->name);
		return;
	}
}

void open_cluster_services(struct object *zone, const struct model *model,
			   const struct ruleset *rules, const struct host_address *own)
{
	struct prefix node = neighbour_of(own);
	struct listener *listeners;
	size_t count = listeners_read(&listeners);

	for (size_t i = 0; i < count; i++) {
		struct packet call = listener_call(&listeners[i], &node, own);

		if (listener_serves(&listeners[i], own) &&
		    listeners[i].port < EPHEMERAL_PORTS_START && !rules_admit(rules, &call))
			open_cluster_service(zone, model, &call);
	}
	free(listeners);
}
