/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_CONFIG_CONFIG_H
#define GWNAT_CONFIG_CONFIG_H

#include "model/model.h"

#define CONFIG_FORMAT 1

/* The shipped zones, policies and services. */
struct model *config_stock(void);

/*
 * A file's sections laid over @base: each replaces its namesake whole. Returns a valid model,
 * or NULL with a complaint for every faulty line.
 */
struct model *config_parse(const char *text, const char *file_name, const struct model *base,
			   struct error *error);

/*
 * Edits @text, which parses to @before over @stock, so that it parses to @after. Only the
 * affected lines change. From empty text and @before = @stock, it writes a fresh file.
 */
char *config_rewrite(const char *text, const struct model *stock, const struct model *before,
		     const struct model *after);

#endif
