/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_CHANGE_NEW_BLOCKS_H
#define GWNAT_GWNATD_ADVICE_CHANGE_NEW_BLOCKS_H

#include "gwnatd/advice/comparison.h"

/*
 * A blocked set can grow, so any change may block more. Refuses one that would cut @ssh_client off,
 * and warns if a set takes in a network of this host. @suspects holds all that is newly blocked.
 */
int check_new_blocks(const struct prospect *prospect, const struct address_list *suspects,
		     const struct prefix *ssh_client, json_t *warnings, struct error *error);

#endif
