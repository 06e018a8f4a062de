/* SPDX-License-Identifier: GPL-2.0 */
/* flush-on-reload = off: what other programs add at runtime outlasts a reload. */
#ifndef GWNAT_STATE_UNFLUSHED_H
#define GWNAT_STATE_UNFLUSHED_H

#include <jansson.h>

#include "model/model.h"

/* Gives *@next the interfaces, entries and direct rules that @running has and @saved lacks. */
void keep_unflushed(const struct model *saved, const struct model *running, struct model **next,
		    json_t *warnings);

#endif
