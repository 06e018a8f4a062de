/* SPDX-License-Identifier: GPL-2.0 */
/* Parsers of protocols, ports and ICMP types. */
#ifndef GWNAT_MODEL_PROTOCOL_SYNTAX_H
#define GWNAT_MODEL_PROTOCOL_SYNTAX_H

#include "model/value.h"

bool parse_ports(const char *input, struct parsed *out);
bool parse_protocol(const char *input, struct parsed *out);
bool parse_icmp_type(const char *input, struct parsed *out);
/* On failure, @out has the cause. */
bool read_ports(const char *range, const char *name, struct port_range *ports, struct parsed *out);

#endif
