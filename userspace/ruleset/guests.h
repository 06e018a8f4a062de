/* SPDX-License-Identifier: GPL-2.0 */
/* Containers and virtual machines, on the bridges of Docker, Podman and libvirt that no zone binds. */
#ifndef GWNAT_RULESET_GUESTS_H
#define GWNAT_RULESET_GUESTS_H

#include "ruleset/compiler.h"

/* Adds what they are allowed to the ending of @zone, if that is the default zone. */
void compile_guests(struct compiler *c, enum hook hook, const struct object *zone,
		    struct chain *ending);

#endif
