/* SPDX-License-Identifier: GPL-2.0 */
/*
 * IP protocols and their ports. The names are built in, because a lookup through NSS
 * could wait for a network that the firewall has yet to let up.
 */
#ifndef GWNAT_NET_PROTOCOL_H
#define GWNAT_NET_PROTOCOL_H

#include "base/util.h"

#define PORTS_TEXT_MAX 12
#define PROTOCOL_TEXT_MAX 4

struct port_range {
	uint8_t protocol;
	uint16_t first, last;
};

/* In any letter case. Returns -1 if there is no such name. */
int protocol_number(const char *name);
/* NULL if it has only a number. */
const char *protocol_name(uint8_t number);
/* Its name, or else its number. */
const char *protocol_text(uint8_t number, char text[PROTOCOL_TEXT_MAX]);
/* For the few names that scripts commonly use in place of a number; otherwise 0. */
int well_known_port(const char *name);
bool protocol_has_ports(uint8_t number);

/* Returns @text. */
const char *ports_text(const struct port_range *ports, char text[PORTS_TEXT_MAX]);

static inline bool ports_overlap(const struct port_range *a, const struct port_range *b)
{
	return a->protocol == b->protocol && a->first <= b->last && b->first <= a->last;
}

#endif
