/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NET_HOST_LIST_H
#define GWNAT_NET_HOST_LIST_H

/* Node names as Slurm writes them: cn[001-128,200],gpu[1-4]-ib */
#include "base/util.h"

#define HOST_LIST_NAMES_MAX 65536

typedef void host_fn(const char *name, void *context);

/* The length of @list's first part, which ends at one of @separators outside brackets. */
size_t host_list_span(const char *list, const char *separators);
/* Whether @text is meant as names, rather than as an address or a prefix. */
bool looks_like_host_list(const char *text);
/* Expands one part. @visit may be NULL. On failure, returns the cause; otherwise NULL. */
const char *host_list_expand(const char *part, host_fn *visit, void *context);

#endif
