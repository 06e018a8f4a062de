/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_DNS_NAME_H
#define GWNAT_MODEL_DNS_NAME_H

/* The names of a set. */
#include "model/value.h"

#define DNS_NAME_SIZE 256
#define NAMED_SETS_MAX 64

bool parse_dns_name(const char *input, struct parsed *out);
bool parse_name_margin(const char *input, struct parsed *out);

#endif
