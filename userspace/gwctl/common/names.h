/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMON_NAMES_H
#define GWNAT_GWCTL_COMMON_NAMES_H

#include <jansson.h>

#include "base/util.h"

/*
 * Gives each of @rows the member @name_key, where the address in its member @key has a name.
 * The resolver is asked in the background, and an answer later than @wait_seconds serves the
 * next call.
 */
void add_names(json_t *rows, const char *key, const char *name_key, unsigned int wait_seconds);

/* For a command that prints once. */
#define NAMES_WAIT_SECONDS 3

/*
 * @text if it is an address or a prefix, or else the host's address, of @family if it has one.
 * Returns NULL after a complaint. The caller frees it.
 */
char *address_of(const char *text, int family);

#endif
