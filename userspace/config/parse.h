/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_CONFIG_PARSE_H
#define GWNAT_CONFIG_PARSE_H

#include "model/model.h"

/* The shipped zones, policies and services. */
struct model *config_stock(void);

/*
 * A file's sections laid over @base: each replaces its namesake whole. Returns a valid model,
 * or NULL with a complaint for every faulty line.
 */
struct model *config_parse(const char *text, const char *file_name, const struct model *base,
			   struct error *error);

/* For a text that is handed in. An empty one is more likely a failed command than a wish. */
int config_check_not_blank(const char *text, const char *file_name, struct error *error);

#endif
