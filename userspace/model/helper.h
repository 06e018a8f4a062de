/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_HELPER_H
#define GWNAT_MODEL_HELPER_H

#include "model/value.h"

/* One of the kernel's conntrack helpers, for one protocol. Rows may share a name. */
struct helper {
	const char *name; /* the kernel's */
	const char *object_name; /* in the nftables table */
	int family; /* 0 for both */
	uint8_t protocol;
	uint16_t port;
	const char *nat_alias; /* see packaging/modprobe.conf; NULL if it has no NAT module */
};

#define HELPER_COUNT 12

extern const struct helper helpers[HELPER_COUNT];

bool parse_helper(const char *input, struct parsed *out);
/* The same, or the name of the kernel's module. */
bool parse_helper_module(const char *input, struct parsed *out);

#endif
