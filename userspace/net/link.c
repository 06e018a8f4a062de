// SPDX-License-Identifier: GPL-2.0
#include "net/link.h"

const char *link_primary_name(const struct links *links, const char *name)
{
	for (size_t i = 0; i < links->altname_count; i++)
		if (streq(links->altnames[i].text, name))
			return links->altnames[i].primary;
	return name;
}

const struct link *link_named(const struct links *links, const char *name)
{
	name = link_primary_name(links, name);
	for (size_t i = 0; i < links->count; i++)
		if (streq(links->list[i].name, name))
			return &links->list[i];
	return NULL;
}

const char *link_spelling(const struct links *links, const char *name)
{
	if (!*name || link_named(links, name))
		return name;
	for (size_t i = 0; i < links->count; i++)
		if (!strcasecmp(links->list[i].name, name))
			return links->list[i].name;
	return name;
}

bool is_guest_bridge_name(const char *name)
{
	static const char *const numbered[] = { "docker", "podman", "cni-podman", "virbr" };

	for (size_t i = 0; i < ARRAY_SIZE(numbered); i++) {
		const char *rest = starts_with(name, numbered[i]) ? name + strlen(numbered[i]) : "";

		if (*rest && !rest[strspn(rest, "0123456789")])
			return true;
	}
	/* Docker names its further bridges by twelve digits of their network's ID. */
	return streq(name, "docker_gwbridge") ||
	       (starts_with(name, "br-") && strspn(name + strlen("br-"), "0123456789abcdef") == 12);
}

bool link_is_guest_bridge(const struct links *links, const struct link *link)
{
	if (!link->is_bridge || !is_guest_bridge_name(link->name))
		return false;
	for (size_t i = 0; i < links->count; i++)
		if (links->list[i].master_index == link->index && !links->list[i].is_virtual_cable)
			return false;
	return true;
}

bool link_is_routable(const struct link *link)
{
	return !link->master_index && !link->is_ifb && !streq(link->name, "lo");
}

static bool link_equal(const struct link *a, const struct link *b)
{
	return streq(a->name, b->name) && a->index == b->index &&
	       a->master_index == b->master_index && prefix_equal(&a->mac, &b->mac);
}

bool links_equal(const struct links *a, const struct links *b)
{
	if (a->count != b->count || a->altname_count != b->altname_count)
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (!link_equal(&a->list[i], &b->list[i]))
			return false;
	return !a->altname_count ||
	       !memcmp(a->altnames, b->altnames, a->altname_count * sizeof(*a->altnames));
}

void links_clear(struct links *links)
{
	free(links->list);
	free(links->altnames);
	*links = (struct links){ 0 };
}
