// SPDX-License-Identifier: GPL-2.0
#include "net/address_list.h"

void address_list_add(struct address_list *list, const struct prefix *prefix)
{
	*array_push(list->prefixes, list->count) = *prefix;
}

static int compare(const void *a, const void *b)
{
	const struct prefix *x = a, *y = b;
	int order = x->family - y->family;

	if (!order)
		order = memcmp(x->address, y->address, sizeof(x->address));
	return order ? order : x->length - y->length;
}

void address_list_sort(struct address_list *list)
{
	size_t last = 0;

	if (!list->count)
		return;
	qsort(list->prefixes, list->count, sizeof(*list->prefixes), compare);
	for (size_t i = 1; i < list->count; i++)
		if (!prefix_contains(&list->prefixes[last], &list->prefixes[i]))
			list->prefixes[++last] = list->prefixes[i];
	list->count = last + 1;
}

static int locate(const void *address, const void *prefix)
{
	return prefix_contains(prefix, address) ? 0 : compare(address, prefix);
}

bool address_list_has(const struct address_list *list, const struct prefix *address)
{
	return list->count &&
	       bsearch(address, list->prefixes, list->count, sizeof(*list->prefixes), locate);
}

void address_list_clear(struct address_list *list)
{
	free(list->prefixes);
	*list = (struct address_list){ 0 };
}
