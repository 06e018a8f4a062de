/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_API_WANTED_H
#define GWNAT_GWNATD_API_WANTED_H

#include "gwnatd/api/request.h"

/* Runs @verb on the object that the request describes, with names as the model spells them. */
int with_wanted(struct request *request,
		int (*verb)(struct request *request, const struct object *wanted));
int fail_missing(struct request *request, const struct object *wanted);

#endif
