/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_ALTNAMES_H
#define GWNAT_MODEL_ALTNAMES_H

#include "model/model.h"
#include "net/link.h"

/* A copy in which each interface goes by its primary name. Of two bindings, that name's stands. */
struct model *model_without_altnames(const struct model *model, const struct links *links);

#endif
