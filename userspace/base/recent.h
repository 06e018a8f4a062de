/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_BASE_RECENT_H
#define GWNAT_BASE_RECENT_H

#include "base/dict.h"

/* Texts by key. It keeps at least the last @size that were put, and at most twice as many. */
struct recent {
	size_t size;
	struct dict young, old;
};

void recent_put(struct recent *recent, const char *key, const char *text);
/* NULL if there is none. */
const char *recent_get(const struct recent *recent, const char *key);
void recent_clear(struct recent *recent);

#endif
