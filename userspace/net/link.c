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
