/* SPDX-License-Identifier: GPL-2.0 */
/* 10.141.0.5/16 stands for the whole network, though its writer may have meant one host. */
#ifndef GWNAT_GWNATD_ADVICE_CHANGE_HOST_BITS_H
#define GWNAT_GWNATD_ADVICE_CHANGE_HOST_BITS_H

#include <jansson.h>

#include "base/util.h"

/* For the "items" of a request, and for a valid file. */
void warn_of_host_bits(json_t *items, json_t *warnings);
void warn_of_host_bits_in_file(const char *text, json_t *warnings);

#endif
