/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NET_ADDRESS_LIST_H
#define GWNAT_NET_ADDRESS_LIST_H

#include "net/address.h"

/* Addresses and prefixes of both families, to be searched. All zeroes is empty. */
struct address_list {
	struct prefix *prefixes;
	size_t count;
};

void address_list_add(struct address_list *list, const struct prefix *prefix);
/* Must come between adding and searching. */
void address_list_sort(struct address_list *list);
bool address_list_has(const struct address_list *list, const struct prefix *address);
void address_list_clear(struct address_list *list);

#endif
