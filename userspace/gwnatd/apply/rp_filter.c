// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/rp_filter.h"

#include "gwnatd/apply/sysctls.h"

/* A next hop's own answer has its route back in any case. */
static bool awaits_distant_answers(const struct pinger *pinger, const char *interface)
{
	pinger_for_each(watched, pinger) {
		const struct route *route = watched->item->value.detail;

		if (route->probe.family == AF_INET &&
		    (route->device[0] ? streq(route->device, interface) :
					host_is_neighbour_of(&pinger->host->addresses, &route->via,
							     interface)))
			return true;
	}
	return false;
}

void rp_filter_apply(struct interface_names *loosened, const struct pinger *pinger,
		     const struct return_paths *paths, struct kept_file *sysctls)
{
	const struct links *links = &pinger->host->links;
	struct interface_names old = *loosened;
	char name[SYSCTL_NAME_MAX];

	*loosened = (struct interface_names){ 0 };
	for (const struct link *link = links->list; link < links->list + links->count; link++) {
		if (!return_path_by(paths, link->name) &&
		    !awaits_distant_answers(pinger, link->name))
			continue;
		interface_sysctl(name, link->name, "rp_filter");
		if (rp_filter_of(link->name) == RP_FILTER_STRICT)
			sysctl_change(sysctls, name, RP_FILTER_LOOSE);
		watchers_follow_sysctl(pinger->watchers, name);
		memcpy(array_push(loosened->list, loosened->count), link->name, IFNAMSIZ);
	}
	if (loosened->count)
		watchers_follow_sysctl(pinger->watchers,
				       interface_sysctl(name, "all", "rp_filter"));
	for (size_t i = 0; i < old.count; i++)
		if (!interface_names_include(loosened, old.list[i]))
			sysctl_restore(sysctls, interface_sysctl(name, old.list[i], "rp_filter"));
	free(old.list);
}
