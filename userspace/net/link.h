/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NET_LINK_H
#define GWNAT_NET_LINK_H

#include <net/if.h>

#include "base/util.h"
#include "net/address.h"

/* One of this host's interfaces. Each name is padded with zeroes. */
struct link {
	char name[IFNAMSIZ];
	char master
		[IFNAMSIZ]; /* the bridge, bond or the like that its packets arrive by; or empty */
	unsigned int index, master_index, mtu;
	struct prefix mac; /* of family 0 if it has none */
	bool is_up, is_bridge, is_ifb;
	bool is_virtual_cable; /* a veth or a tap, as containers and virtual machines have */
};

struct altname {
	char text[IFNAMSIZ], primary[IFNAMSIZ];
};

struct links {
	struct link *list;
	size_t count;
	struct altname *altnames;
	size_t altname_count;
};

#define links_for_each(variable, links)                     \
	for (const struct link *(variable) = (links)->list; \
	     (variable) < (links)->list + (links)->count; (variable)++)

/* The name that the kernel's rules and routes know an interface by: @name, unless that is an altname. */
const char *link_primary_name(const struct links *links, const char *name);
/* By any of its names. NULL if there is none. */
const struct link *link_named(const struct links *links, const char *name);
/* @name, unless only its letter case keeps it from being an interface's. */
const char *link_spelling(const struct links *links, const char *name);
/* One that Docker, Podman or libvirt gives its bridges by default. */
bool is_guest_bridge_name(const char *name);
/* A bridge that has such a name, and leads to no other machine. */
bool link_is_guest_bridge(const struct links *links, const struct link *link);
/* Whether forwarded packets can be routed to it. */
bool link_is_routable(const struct link *link);
bool links_equal(const struct links *a, const struct links *b);
void links_clear(struct links *links);

#endif
