/* SPDX-License-Identifier: GPL-2.0 */
/* The lines about watched routes and shaped uplinks, for status and explain. */
#ifndef GWNAT_GWCTL_COMMON_UPLINKS_H
#define GWNAT_GWCTL_COMMON_UPLINKS_H

#include <jansson.h>

/* @width is that of the labels. */
void print_watched_routes(const json_t *routes, int width);
void print_shaped_uplinks(const json_t *status, int width);
/* Of one packet. @shaping may be NULL. */
void print_packet_shaping(const json_t *shaping, int width);

#endif
