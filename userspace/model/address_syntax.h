/* SPDX-License-Identifier: GPL-2.0 */
/* Parsers of interfaces and addresses. */
#ifndef GWNAT_MODEL_ADDRESS_SYNTAX_H
#define GWNAT_MODEL_ADDRESS_SYNTAX_H

#include "model/value.h"

bool parse_interface(const char *input, struct parsed *out);
bool parse_prefix(const char *input, struct parsed *out);
bool parse_address(const char *input, struct parsed *out);
bool parse_mac(const char *input, struct parsed *out);
/* A prefix or a host list. The second also takes set:NAME, and the third takes no host list. */
bool parse_nodes(const char *input, struct parsed *out);
bool parse_senders(const char *input, struct parsed *out);
bool parse_destinations(const char *input, struct parsed *out);
bool parse_source(const char *input, struct parsed *out);

/* The set that a source's text names, or NULL. */
const char *source_set_name(const char *text);

static inline bool interface_is_wildcard(const char *name)
{
	return strchr(name, '+');
}

#endif
