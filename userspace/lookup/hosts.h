/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_LOOKUP_HOSTS_H
#define GWNAT_LOOKUP_HOSTS_H

/* From host lists to addresses, by this host's name service. It waits for the answers. */
#include <jansson.h>

#include "model/model.h"

/*
 * The addresses, of both families, of the names in a list with commas. Addresses and prefixes in
 * it stand for themselves. A complaint starts with @owner. Returns NULL on error.
 */
json_t *hosts_resolve(const char *list, const char *owner, unsigned int line, struct error *error);
/* The same by a file like /etc/hosts alone, unless @file is NULL. */
json_t *hosts_resolve_in(const char *file, const char *list, const char *owner, unsigned int line,
			 struct error *error);
/* Adds each host list of @model that @hosts lacks: from @known, or else by looking it up. */
int hosts_complete(json_t *hosts, const struct model *model, const json_t *known,
		   struct error *error);

#endif
