/* SPDX-License-Identifier: GPL-2.0 */
/* Counters that are kept, as JSON, for the next daemon of the same boot. */
#ifndef GWNAT_GWNATD_STORE_COUNTER_FILE_H
#define GWNAT_GWNATD_STORE_COUNTER_FILE_H

#include <jansson.h>

#include "gwnatd/store/kept_file.h"

/* An empty object if there are none of this boot. */
json_t *counter_file_load(const struct kept_file *file);
void counter_file_save(struct kept_file *file, json_t *counters);

#endif
