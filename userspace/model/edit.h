/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_EDIT_H
#define GWNAT_MODEL_EDIT_H

#include "model/model.h"

/*
 * The verbs, for any kind of object. @wanted carries a kind, a name and items. An edit that
 * changes nothing leaves every object shared, and the caller validates the result.
 */
void model_add_items(struct model *model, const struct object *wanted);
void model_remove_items(struct model *model, const struct object *wanted);
/* Adds a range of ports, as one item with those that it overlaps. */
void object_add_joining_ports(struct object *object, const struct item *added);
/* A port counts as present inside a range. */
bool object_has_items(const struct object *object, const struct object *wanted);
/* A shipped object goes back to how @stock has it, unless its class lets it be deleted. */
int model_delete_object(struct model *model, const struct model *stock, const struct object *wanted,
			struct error *error);

#endif
