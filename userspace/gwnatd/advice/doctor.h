/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_DOCTOR_H
#define GWNAT_GWNATD_ADVICE_DOCTOR_H

#include "gwnatd/listening.h"
#include "gwnatd/tracking/tracking.h"

enum severity {
	SEVERITY_ERROR, /* traffic is being lost */
	SEVERITY_WARNING,
	SEVERITY_INFO, /* a healthy gateway may have these */
	SEVERITY_COUNT
};

/* An interface by which the gateway serves nodes, or reaches the outside. */
struct leg {
	const char *name;
	const struct object *zone;
	bool uplink;
};

/* The connections that must each have a source port of their own. */
struct port_pool {
	struct connection example;
	uint32_t used, size;
};

struct examination {
	struct census census;
	struct tally pools, nodes;
	struct port_pool fullest;
	uint32_t neighbours[2]; /* nodes on this host's own networks: in IPv4, in IPv6 */

	struct daemon *daemon;
	const struct model *model;
	struct leg *legs;
	size_t leg_count;
	json_t *findings[SEVERITY_COUNT];
};

#define for_each_leg(variable, e)                                                               \
	for (const struct leg *(variable) = (e)->legs; (variable) < (e)->legs + (e)->leg_count; \
	     (variable)++)

/* doctor.c: a finding is made with its message, and then given its fix. */
json_t *finding(struct examination *e, enum severity severity, const char *id, const char *format,
		...) PRINTF(4, 5);
void prescribe(json_t *found, const char *format, ...) PRINTF(2, 3);
void prescribe_sysctl(json_t *found, const char *name, long value);

/* doctor_rules.c */
void examine_rules(struct examination *e);
/* doctor_tables.c */
void note_connection(struct examination *e, const struct connection *connection);
void examine_tables(struct examination *e);
/* doctor_devices.c */
void examine_devices(struct examination *e);
/* doctor_module.c */
void examine_module(struct examination *e);

#endif
