/* SPDX-License-Identifier: GPL-2.0 */
/* Panic mode is a setting of the running model alone. No reload ends it, and no file holds it. */
#ifndef GWNAT_STATE_PANIC_H
#define GWNAT_STATE_PANIC_H

#include "model/model.h"

/* Takes the setting out of the model. */
void panic_forget(struct model *model);
/* Takes it out if it is off, so that it leaves no difference from the saved model. */
void panic_forget_if_off(struct model *model);
/* Gives @to the setting of @from, if that has one. */
void panic_carry(const struct model *from, struct model *to);
/* Refuses a model that a file, or a change with --permanent, has put in panic mode. */
int panic_check_unsaved(const struct model *model, const char *file_name, struct error *error);

#endif
