/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_API_DISPATCH_H
#define GWNAT_GWNATD_API_DISPATCH_H

#include "gwnatd/api/request.h"

/* Returns one line of JSON; or NULL, and @waiter gets it in a later turn of the loop. */
char *dispatch(struct gateway *gateway, uid_t uid, const char *text, size_t length,
	       struct waiter *waiter);

#endif
