/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_VALIDATE_H
#define GWNAT_MODEL_VALIDATE_H

#include "model/model.h"

/*
 * Of each kind: zones, policies, services and sets. The kernel finds a set by walking a list, so
 * loading a whole table with many more would outlast systemd's watchdog.
 */
#define OBJECTS_MAX 10000

/* Checks what no item can tell alone: references, conflicts, cycles and limits. */
int model_validate(const struct model *model, struct error *error);

/* The part of that which is cheap enough to do for each new object. */
int model_check_count(const struct model *model, enum object_kind kind, unsigned int line,
		      struct error *error);
/* Whether a direct rule's chains exist, and its jumps end. */
int direct_check_chains(const struct object *direct, const struct item *item, struct error *error);

#endif
