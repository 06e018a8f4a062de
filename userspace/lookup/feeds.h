/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_LOOKUP_FEEDS_H
#define GWNAT_LOOKUP_FEEDS_H

/* Reads the files that sets take their entries from. */
#include "model/supplement.h"

#define FEED_ENTRIES_MAX 2000000

/* Where the last good contents of @path are kept. The caller frees it. */
char *feed_copy_path(const char *stem, const char *path);

/*
 * Reads @path into @supplement. If it is missing, empty or faulty, the feed gets a failure, and the
 * entries of @old; or else those of its copy, unless @stem is NULL; or else none.
 */
const struct feed *feed_read(struct supplement *supplement, const char *path,
			     const struct feed *old, const char *stem);

#endif
