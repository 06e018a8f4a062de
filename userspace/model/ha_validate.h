/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_HA_VALIDATE_H
#define GWNAT_MODEL_HA_VALIDATE_H

#include "model/model.h"

void ha_validate(const struct model *model, struct error *error);

#endif
