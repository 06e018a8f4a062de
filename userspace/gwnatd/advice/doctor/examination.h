/* SPDX-License-Identifier: GPL-2.0 */
/* What doctor's checks share. */
#ifndef GWNAT_GWNATD_ADVICE_DOCTOR_EXAMINATION_H
#define GWNAT_GWNATD_ADVICE_DOCTOR_EXAMINATION_H

#include <jansson.h>

#include "gwnatd/advice/doctor/usage.h"
#include "gwnatd/advice/facts.h"
#include "gwnatd/host/terrain.h"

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

struct examination {
	const struct usage *usage;
	const struct facts *facts;
	const struct model *model;
	struct host_terrain terrain;
	struct leg *legs;
	size_t leg_count;
	json_t *findings[SEVERITY_COUNT];
};

#define for_each_leg(variable, e)                                                               \
	for (const struct leg *(variable) = (e)->legs; (variable) < (e)->legs + (e)->leg_count; \
	     (variable)++)

/* A finding is made with its message, and then given its fix. */
json_t *finding(struct examination *e, enum severity severity, const char *id, const char *format,
		...) PRINTF(4, 5);
void fix_by(json_t *found, const char *format, ...) PRINTF(2, 3);
void fix_by_sysctl(json_t *found, const char *name, long value);

#endif
